package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.headgate.agent.Limiter;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.agent.server.HttpOptions;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.Security;
import io.headgate.model.Endpoint;
import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A coordinator and an agent with the files of {@code certs create}, as commands and HTTP clients meet them. */
class SecuredClusterTest {
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    @TempDir
    static Path folder;

    private static Coordinator coordinator;
    private static AgentServer agent;

    @BeforeAll
    static void start() {
        certs("certs", "create --peers c1=127.0.0.1 --regions eu");
        certs("certs", "issue gateway --role caller");
        certs("other", "create --peers c1=127.0.0.1");
        coordinator = Coordinator.start(new CoordinatorConfig(
                "c1",
                Map.of("c1", ANY_PORT),
                ANY_PORT,
                ANY_PORT,
                folder.resolve("data"),
                Security.of(tls("certs/c1"))));
        agent = AgentServer.start(new AgentServerConfig(
                "eu",
                List.of(coordinator.listenAddress()),
                ANY_PORT,
                1_000,
                Limiter.DEFAULT_MAX_POLICY_AGE,
                new AgentServerConfig.Security(tls("certs/agent-eu"), null, false),
                HttpOptions.DEFAULT));
        eventually().until(agent::isReady);
    }

    @AfterAll
    static void stop() {
        agent.close();
        coordinator.close();
    }

    @Test
    void aCommandSaysWhyItWasRefused() {
        String ca = folder.resolve("certs/ca/ca.crt").toString();
        assertRefused(Map.of(), "if it uses TLS, give --ca or --tls-dir");
        assertRefused(Map.of("HEADGATE_CA", ca), "needs a token, or a client certificate");
        assertRefused(Map.of("HEADGATE_CA", ca, "HEADGATE_TOKEN", "s3cret"), "unknown or has been revoked");
        assertRefused(certificate("certs/gateway"), "caller");
        assertRefused(certificate("other/admin"), "an authority that is not trusted here");
        assertRefused(
                Map.of(
                        "HEADGATE_CA",
                        ca,
                        "HEADGATE_TLS_DIR",
                        folder.resolve("other/admin").toString()),
                "refused our certificate");
    }

    @Test
    void anAgentDecidesOnlyForCallers() throws Exception {
        assertThat(decide(client(null), null)).isEqualTo(401);
        assertThat(decide(client(null), token("vera --role viewer"))).isEqualTo(401);
        assertThat(decide(client("certs/admin"), null)).isEqualTo(403);
        assertThat(decide(client("certs/gateway"), null)).isEqualTo(200);
        assertThat(get(client(null), agent.httpUrl() + "/v1/decisions/1", null)).isEqualTo(401);
        assertThatIOException().isThrownBy(() -> decide(client("other/admin"), null));
    }

    @Test
    void forwardAuthJudgesAGatewayByItsCertificateWhateverAuthorizationItPassesOn() throws Exception {
        HttpRequest.Builder relayed = HttpRequest.newBuilder(URI.create(agent.httpUrl() + "/v1/forward-auth"))
                .header("X-Forwarded-Uri", "/");
        assertThat(send(client("certs/gateway"), relayed.copy(), "for-the-back-end"))
                .isEqualTo(200);
        assertThat(send(client("certs/admin"), relayed.copy(), "for-the-back-end"))
                .isEqualTo(403);
        assertThat(send(client(null), relayed.copy(), "for-the-back-end")).isEqualTo(401);
    }

    @Test
    void aRevokedCallerIsRefusedOnTheConnectionThatItHasOpen() throws Exception {
        HttpClient client = client(null);
        String token = token("edge --role caller");
        eventually().until(() -> decide(client, token) == 200);
        assertThat(get(client, agent.httpUrl() + "/metrics", token)).isEqualTo(200);

        command(certificate("certs/admin"), "token revoke edge").succeeded();

        eventually().until(() -> decide(client, token) == 401);
        assertThat(get(client, agent.httpUrl() + "/metrics", token)).isEqualTo(401);
    }

    @Test
    void theAdminApiAndMetricsNeedACredentialAndTheProbesDoNot() throws Exception {
        HttpClient anonymous = client(null);
        String token = token("watcher --role viewer");
        for (String path : List.of("/v1/policies", "/metrics")) {
            String url = coordinator.httpUrl() + path;
            assertThat(get(anonymous, url, null)).isEqualTo(401);
            assertThat(get(anonymous, url, token)).isEqualTo(200);
            assertThat(get(client("certs/admin"), url, null)).isEqualTo(200);
            assertThatIOException().isThrownBy(() -> get(client("other/admin"), url, null));
        }
        assertThat(get(client("certs/gateway"), coordinator.httpUrl() + "/v1/policies", null))
                .isEqualTo(403);

        command(certificate("certs/admin"), "token revoke watcher").succeeded();

        assertThat(get(anonymous, coordinator.httpUrl() + "/v1/policies", token))
                .isEqualTo(401);
        assertThat(get(anonymous, coordinator.httpUrl() + "/metrics", token)).isEqualTo(401);
        assertThat(get(anonymous, coordinator.httpUrl() + "/healthz", null)).isEqualTo(200);
        assertThat(get(anonymous, agent.httpUrl() + "/healthz", null)).isEqualTo(200);
    }

    private static void assertRefused(Map<String, String> environment, String words) {
        eventually().untilAsserted(() -> {
            Run run = command(environment, "policy list --timeout 500ms");
            assertThat(run.exitCode()).isEqualTo(1);
            assertThat(run.err()).contains(words).hasLineCount(1).doesNotContain("s3cret");
        });
    }

    private static ConditionFactory eventually() {
        return await().atMost(Program.PATIENCE);
    }

    private static void certs(String dir, String args) {
        Run.with(Map.of("HEADGATE_CERTS_DIR", folder.resolve(dir).toString()), "", ("certs " + args).split(" "))
                .succeeded();
    }

    private static Map<String, String> certificate(String name) {
        return Map.of("HEADGATE_TLS_DIR", folder.resolve(name).toString());
    }

    private static Run command(Map<String, String> credentials, String args) {
        Map<String, String> environment = new HashMap<>(credentials);
        environment.put("HEADGATE_COORDINATORS", coordinator.listenAddress().toString());
        return Run.with(environment, "", args.split(" "));
    }

    private static String token(String args) {
        return command(certificate("certs/admin"), "token create " + args)
                .succeeded()
                .out()
                .strip();
    }

    private static Tls tls(String name) {
        return new Tls(TlsFiles.in(folder.resolve(name)));
    }

    private static HttpClient client(String certificate) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                certificate == null ? null : new KeyManager[] {tls(certificate).keyManager()},
                new TrustManager[] {tls("certs/admin").trustManager(Tls.Trust.ANY_CLIENT)},
                null);
        return HttpClient.newBuilder().sslContext(context).build();
    }

    private static int decide(HttpClient client, String token) throws IOException, InterruptedException {
        URI decisions = URI.create(agent.httpUrl() + "/v1/decisions");
        return send(client, HttpRequest.newBuilder(decisions).POST(HttpRequest.BodyPublishers.ofString("{}")), token);
    }

    private static int get(HttpClient client, String url, String token) throws IOException, InterruptedException {
        return send(client, HttpRequest.newBuilder(URI.create(url)), token);
    }

    private static int send(HttpClient client, HttpRequest.Builder request, String token)
            throws IOException, InterruptedException {
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return client.send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
