package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.PATIENCE;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.stream.AgentMessage;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.Dialer;
import io.headgate.tls.BearerToken;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One cluster of three, each with a certificate, against everyone who should not get in. */
class MutualTlsTest {
    @TempDir
    static Path folder;

    private static Authority authority;
    private static Authority otherAuthority;
    private static Cluster cluster;

    @BeforeAll
    static void start() throws IOException {
        authority = Authority.create(folder.resolve("ca"));
        otherAuthority = Authority.create(folder.resolve("other-ca"));
        cluster = new Cluster(
                folder.resolve("data"),
                Fixtures::usual,
                id -> Security.of(issue(authority, "coordinator/" + id)),
                as("admin/ada"));
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void anAdminAndAnAgentAreServedThroughEveryCoordinator() {
        long nonce = 100;
        for (String id : Cluster.IDS) {
            cluster.ask(id, admin -> admin.applyPolicies(policy("via-" + id, 100)));
            try (TestAgent agent = TestAgent.join(cluster.node(id), nonce++, as("agent/a/eu"))) {
                agent.heartbeat(2);
            }
        }
        assertThat(cluster.ask("c1", AdminClient::listPolicies))
                .extracting(each -> each.policy().id())
                .contains("via-c1", "via-c2", "via-c3");
    }

    @Test
    void noCoordinatorServesACallWithoutAGoodCredentialWhateverItClaimsToBeVouchedFor() {
        for (String id : Cluster.IDS) {
            Endpoint listen = cluster.node(id).listenAddress();
            assertEnds(listen, as("admin/ada"), Code.OK);
            assertEnds(listen, withToken(null), Code.UNAUTHENTICATED);
            assertEnds(listen, withToken("made-up"), Code.UNAUTHENTICATED);
            assertEnds(listen, as("coordinator/c4"), Code.UNAUTHENTICATED);
            assertEnds(listen, as("agent/a/eu"), Code.PERMISSION_DENIED);
            assertEnds(listen, stranger("admin/eve"), Code.UNAVAILABLE);
            assertEnds(listen, Dialer.PLAIN, Code.UNAVAILABLE);
        }
    }

    @Test
    void onlyACoordinatorsCertificateReachesTheRaftPort() {
        Endpoint raft = cluster.raftAddress(cluster.leader());
        for (Dialer other : List.of(Dialer.PLAIN, withToken(null), as("admin/ada"), stranger("coordinator/c4"))) {
            assertThat(Status.fromThrowable(failure(raft, other)).getDescription())
                    .as("it fails before any call is read")
                    .containsAnyOf("ssl exception", "io exception", "closed");
        }
        eventually().until(() -> failure(cluster.raftAddress(cluster.leader()), as("coordinator/c4")) == null);
    }

    @Test
    void aStreamNeedsTheRoleAgentForTheRegionInEachHello() {
        for (String id : Cluster.IDS) {
            assertStreamEnds(id, withToken(null), Code.UNAUTHENTICATED, "needs a token");
            assertStreamEnds(id, as("admin/ada"), Code.PERMISSION_DENIED, "ada does not have the role agent");
            assertStreamEnds(id, as("agent/a/us"), Code.PERMISSION_DENIED, "a is an agent of us, not of eu");
        }
        try (TestAgent agent = TestAgent.join(cluster.node("c1"), 2, as("agent/a/eu"))) {
            agent.send(new AgentMessage.Hello(3, 0, "us", "turncoat", 0, 1));
            assertThat(agent.awaitEnd().getCode()).isEqualTo(Code.PERMISSION_DENIED);
        }
    }

    @Test
    void revokingATokenEndsItsSilentStreamsAndItsCallsOnEveryCoordinator() {
        Dialer agent =
                withToken(cluster.ask("c1", admin -> admin.createToken(new Identity("bot", Role.AGENT, "eu"), "")));
        List<TestAgent> streams = Cluster.IDS.stream()
                .map(id -> TestAgent.join(cluster.node(id), id.hashCode(), agent))
                .toList();
        cluster.ask("c2", admin -> {
            admin.revokeToken("bot", "");
            return null;
        });
        for (TestAgent stream : streams) {
            try (stream) {
                // An election may have ended it first.
                assertThat(stream.awaitEnd().getCode()).isIn(Code.UNAUTHENTICATED, Code.UNAVAILABLE);
            }
        }
        Cluster.IDS.forEach(id -> assertStreamEnds(id, agent, Code.UNAUTHENTICATED, "has been revoked"));
    }

    @Test
    void theOthersReplaceALeaderAndTakeItBack() {
        String old = cluster.leader();
        cluster.stop(old);
        cluster.ask(Cluster.others(old).get(0), admin -> admin.applyPolicies(policy("missed", 100)));
        cluster.start(old);
        eventually().until(cluster.node(old)::isReady);
        assertThat(cluster.ask(old, admin -> admin.getPolicy("missed")).version())
                .isEqualTo(1);
    }

    @Test
    void aFollowerVouchesForItsHttpCallers() throws Exception {
        Coordinator follower = cluster.node(Cluster.others(cluster.leader()).get(0));
        for (Map.Entry<String, Integer> each :
                Map.of("viewer/vera", 200, "caller/gateway", 403).entrySet()) {
            Tls tls = issue(authority, each.getKey());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    new KeyManager[] {tls.keyManager()},
                    new TrustManager[] {tls.trustManager(Tls.Trust.COORDINATOR)},
                    null);
            HttpClient client = HttpClient.newBuilder().sslContext(context).build();
            HttpRequest request = HttpRequest.newBuilder(URI.create(follower.httpUrl() + "/v1/policies"))
                    .build();
            assertThat(eventually()
                            .until(
                                    () -> client.send(request, HttpResponse.BodyHandlers.discarding())
                                            .statusCode(),
                                    status -> status != 503))
                    .isEqualTo(each.getValue());
        }
    }

    @Test
    void aJoinerWithACertificateIsAddedServesAndIsRemoved() {
        String leader = cluster.leader();
        Endpoint address = cluster.startJoiner("c4", leader);
        cluster.ask(leader, admin -> admin.addMember("c4", address, ""));
        assertThat(cluster.ask("c4", AdminClient::clusterStatus).members()).hasSize(4);
        cluster.stop("c4");

        assertThat(cluster.ask(leader, admin -> admin.removeMember("c4", "")).members())
                .isEqualTo(Cluster.IDS);
    }

    @Test
    void anAgentCannotGiveUpAnotherHoldersLeases() {
        try (TestAgent victim = TestAgent.join(cluster.node("c1"), 10, as("agent/a/eu"));
                TestAgent other = TestAgent.join(cluster.node("c2"), 11, as("agent/b/eu"))) {
            other.send(new AgentMessage.Report(victim.last().holderId(), 0, null, List.of(), List.of(), true));
            other.heartbeat(2);
            victim.heartbeat(2);
            assertThat(cluster.ask("c1", AdminClient::clusterStatus).agents().toString())
                    .contains("agent-10");
        }
    }

    @Test
    void anAuthorityIsAddedAndDroppedWithoutARestartAndItsStreamsEndWithIt() throws IOException {
        Authority newer = Authority.create(folder.resolve("newer-ca"));
        Path bundle = folder.resolve("coordinator/c1/ca.crt");
        String before = Files.readString(bundle);
        Dialer newcomer = new Dialer(trustingUs(newer, "agent/new/eu"), null);

        Files.writeString(bundle, before + Files.readString(folder.resolve("newer-ca/ca.crt")));
        try (TestAgent agent = TestAgent.join(cluster.node("c1"), 20, newcomer)) {
            Files.writeString(bundle, before);
            assertThat(agent.awaitEnd().getCode()).isEqualTo(Code.UNAVAILABLE);
        }
        assertEnds(cluster.node("c1").listenAddress(), newcomer, Code.UNAVAILABLE);
    }

    @Test
    void aCoordinatorRefusesToStartWithAnyOtherCertificate() {
        for (Tls wrong : List.of(issue(authority, "agent/a/eu"), trustingUs(otherAuthority, "coordinator/c5"))) {
            CoordinatorConfig config = new CoordinatorConfig(
                    "c1",
                    Map.of("c1", Fixtures.ANY_PORT),
                    Fixtures.ANY_PORT,
                    Fixtures.ANY_PORT,
                    folder.resolve("unused"),
                    Security.of(wrong));
            assertThatThrownBy(() -> Coordinator.start(config))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("not a coordinator's certificate");
        }
        assertThat(folder.resolve("unused")).doesNotExist();
    }

    private static void assertStreamEnds(String id, Dialer dialer, Code code, String words) {
        eventually().untilAsserted(() -> {
            try (TestAgent agent = TestAgent.dial(cluster.node(id), dialer).send(TestAgent.hello(1))) {
                assertThat(agent.awaitEnd().getCode()).isEqualTo(code);
                assertThat(agent.awaitEnd().getDescription()).contains(words);
                assertThat(agent.updates).isEmpty();
            }
        });
    }

    /** It rides out an election, and fails at once if a call that should fail is ever served. */
    private static void assertEnds(Endpoint address, Dialer dialer, Code expected) {
        eventually().until(() -> {
            StatusRuntimeException failure = failure(address, dialer);
            assertThat(failure != null || expected == Code.OK).isTrue();
            return (failure == null ? Code.OK : failure.getStatus().getCode()) == expected;
        });
    }

    /** Verifies the ledger, claiming to be a follower that vouches for the call. Null if it is served. */
    private static StatusRuntimeException failure(Endpoint address, Dialer dialer) {
        Metadata claim = new Metadata();
        claim.put(Metadata.Key.of("headgate-credential", Metadata.ASCII_STRING_MARSHALLER), "trusted");
        ManagedChannel channel = dialer.channelTo(address)
                .intercept(MetadataUtils.newAttachHeadersInterceptor(claim))
                .build();
        try {
            ClientCalls.blockingUnaryCall(
                    channel,
                    AdminService.VERIFY_LEDGER.descriptor(),
                    CallOptions.DEFAULT.withDeadlineAfter(PATIENCE.toSeconds(), TimeUnit.SECONDS),
                    new AdminService.Nothing());
            return null;
        } catch (StatusRuntimeException e) {
            return e;
        } finally {
            channel.shutdownNow();
        }
    }

    private static Dialer as(String name) {
        return new Dialer(issue(authority, name), null);
    }

    private static Dialer stranger(String name) {
        return new Dialer(trustingUs(otherAuthority, name), null);
    }

    private static Dialer withToken(String token) {
        return new Dialer(
                new Tls(TlsFiles.trusting(folder.resolve("ca/ca.crt"))), token == null ? null : BearerToken.of(token));
    }

    private static Tls issue(Authority issuer, String name) {
        return new Tls(write(issuer, name, folder.resolve(name)));
    }

    private static Tls trustingUs(Authority issuer, String name) {
        TlsFiles files = write(issuer, name, folder.resolve("strangers").resolve(name));
        return new Tls(new TlsFiles(folder.resolve("ca/ca.crt"), files.certificate(), files.key()));
    }

    private static TlsFiles write(Authority issuer, String name, Path into) {
        issuer.issue(
                new Grantee(CertifiedName.parse("headgate://" + name), List.of("127.0.0.1")), Duration.ofDays(1), into);
        return TlsFiles.in(into);
    }
}
