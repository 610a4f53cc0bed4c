package io.headgate.cli;

import static io.headgate.cli.EnvoyCluster.ANY_PORT;
import static io.headgate.cli.EnvoyCluster.descriptor;
import static io.headgate.cli.EnvoyCluster.eventually;
import static io.headgate.cli.EnvoyCluster.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import io.headgate.agent.Limiter;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.agent.server.HttpOptions;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.Security;
import io.headgate.serving.Port;
import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gRPC port of an agent that has a certificate. */
class EnvoySecuredTest {
    @TempDir
    Path folder;

    @Test
    void onlyACallerIsServedAndOnlyAnAdminShapesATree() {
        Map<String, String> certs = Map.of("HEADGATE_CERTS_DIR", folder.toString());
        Run.with(certs, "", "certs create --peers c1=127.0.0.1 --regions eu".split(" "))
                .succeeded();
        Run.with(certs, "", "certs issue gateway --role caller".split(" ")).succeeded();
        Tls own = tls("agent-eu");
        try (Coordinator coordinator = Coordinator.start(new CoordinatorConfig(
                        "c1",
                        Map.of("c1", ANY_PORT),
                        ANY_PORT,
                        ANY_PORT,
                        folder.resolve("data"),
                        Security.of(tls("c1"))));
                AgentServer agent = AgentServer.start(
                        new AgentServerConfig(
                                "eu",
                                List.of(coordinator.listenAddress()),
                                ANY_PORT,
                                1_000,
                                Limiter.DEFAULT_MAX_POLICY_AGE,
                                new AgentServerConfig.Security(own, null, false),
                                HttpOptions.DEFAULT),
                        Port.of(ANY_PORT, own, false, ""))) {
            eventually().until(agent::isReady);
            Map<String, String> admin = Map.of(
                    "HEADGATE_TLS_DIR",
                    folder.resolve("admin").toString(),
                    "HEADGATE_COORDINATORS",
                    coordinator.listenAddress().toString());
            String token = Run.with(admin, "", "token create edge --role caller".split(" "))
                    .succeeded()
                    .out()
                    .strip();

            Run.with(certs, "", "certs issue team --role owner --subject team".split(" "))
                    .succeeded();
            Run byAnOwner = Run.with(
                    Map.of("HEADGATE_TLS_DIR", folder.resolve("team").toString()),
                    "{id: p, owner: team, descriptor: {domain: d, entries: [{key: k}]}, sustained_rate: 1/s, burst_capacity: 1}",
                    "policy",
                    "apply",
                    "-f",
                    "-",
                    "--coordinators",
                    coordinator.listenAddress().toString());
            assertThat(byAnOwner.err()).contains("shapes a descriptor tree");

            assertThat(call(agent, "gateway", null)).isEqualTo(Status.Code.OK);
            assertThat(call(agent, "admin", null)).isEqualTo(Status.Code.PERMISSION_DENIED);
            assertThat(call(agent, null, null)).isEqualTo(Status.Code.UNAUTHENTICATED);
            eventually().until(() -> call(agent, null, token) == Status.Code.OK);
            Run.with(admin, "", "token", "revoke", "edge").succeeded();
            eventually().until(() -> call(agent, null, token) == Status.Code.UNAUTHENTICATED);
        }
    }

    @Test
    void aPortBeyondLoopbackNeedsACertificateOrTrust() {
        Run run = Run.of("agent --region eu --http 127.0.0.1:0 --grpc 0.0.0.0:0".split(" "));

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains("--trust-grpc-network").hasLineCount(1);
    }

    private Status.Code call(AgentServer agent, String certificate, String token) {
        TlsChannelCredentials.Builder credentials =
                TlsChannelCredentials.newBuilder().trustManager(tls("admin").trustManager(Tls.Trust.ANY_CLIENT));
        if (certificate != null) {
            credentials.keyManager(tls(certificate).keyManager());
        }
        Metadata headers = new Metadata();
        if (token != null) {
            headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
        }
        ManagedChannel channel = Grpc.newChannelBuilder(agent.grpcAddress().toString(), credentials.build())
                .build();
        try {
            assertThat(RateLimitServiceGrpc.newBlockingStub(channel)
                            .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers))
                            .shouldRateLimit(request("d", descriptor("k=v")))
                            .getOverallCode()
                            .name())
                    .isEqualTo("OK");
            return Status.Code.OK;
        } catch (StatusRuntimeException e) {
            return e.getStatus().getCode();
        } finally {
            channel.shutdownNow();
        }
    }

    private Tls tls(String name) {
        return new Tls(TlsFiles.in(folder.resolve(name)));
    }
}
