package io.headgate.agent.server;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.scripted.ScriptedCoordinator.Manner;
import io.headgate.model.Endpoint;
import io.headgate.model.policy.Policy;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
final class ForwardAuthTest {
    private static final String URI = "X-Forwarded-Uri: /";
    private static final String NGINX = "GET /v1/forward-auth?refusal_status=403";

    private final ScriptedCoordinator coordinator = new ScriptedCoordinator();
    private AgentServer server;

    @AfterEach
    void closeAll() {
        server.close();
        coordinator.close();
    }

    @Test
    void headersThatNobodyNamedChangeNothing() throws Exception {
        coordinator.lease(daily("ip", 2), 2).lease(daily("tenant", 1), 1);
        start(Map.of());
        String[] forged = {URI, "X-Tenant-Id: acme", "X-Cost: 0", "Tenant: acme", "Cost: 0"};
        assertThat(List.of(status(forged), status(forged), status(forged))).containsExactly(200, 200, 429);
    }

    @Test
    void namedHeadersGiveIdentityAndCostInUtf8AndMayNotBeRepeated() throws Exception {
        coordinator.lease(daily("tenant", 5), 5);
        start(Map.of("tenant_id", "X-Tenant", "cost", "X-Cost"));
        assertThat(send("GET /v1/forward-auth", URI, "X-Tenant: é", "x-tenant: secret"))
                .startsWith("HTTP/1.1 400")
                .contains("X-Tenant: given twice")
                .doesNotContain("secret");
        assertThat(status(URI, "X-Tenant: é", "X-Cost: -1")).isEqualTo(400);
        assertThat(send("GET /v1/forward-auth", URI, "x-tenant: é", "X-Cost: 4"))
                .contains("ratelimit: \"tenant\";r=1;");
        String body = "{\"tenant_id\": \"\\u00e9\"}";
        assertThat(exchange("POST /v1/decisions HTTP/1.0\r\nContent-Length: " + body.length() + "\r\n\r\n" + body))
                .contains("\"remaining\":0");
    }

    @Test
    void theClientIsTheLastHopThatIsNotATrustedProxy() throws Exception {
        coordinator.lease(daily("ip", 1), 1);
        start(Map.of(), "10.0.0.0/8", "2001:db8::1");
        assertThat(status(URI, "X-Forwarded-For: 203.0.113.9")).isEqualTo(200);
        for (String hops : List.of(
                "198.51.100.1, 203.0.113.9",
                "not an address,203.0.113.9:4711",
                "198.51.100.1, [::ffff:203.0.113.9]:1, 10.1.2.3, [2001:db8::1]",
                "198.51.100.1\r\nX-Forwarded-For: 203.0.113.9, 10.1.2.3")) {
            assertThat(status(URI, "X-Forwarded-For: " + hops)).as(hops).isEqualTo(429);
        }
        assertThat(status(URI, "X-Forwarded-For: 203.0.113.9, 198.51.100.1")).isEqualTo(200);
        assertThat(status(URI, "X-Forwarded-For: 10.0.0.1, 10.0.0.2")).isEqualTo(200);
        assertThat(status(URI, "X-Forwarded-For: 203.0.113.9,")).isEqualTo(400);
    }

    @Test
    void methodHostAndRouteAreEachOneValueHoweverTheyAreSpelt() throws Exception {
        Policy logins = daily("route", 1).toBuilder()
                .match(Map.of("route", List.of("/login"), "method", List.of("POST"), "host", List.of("a.example")))
                .build();
        coordinator.lease(logins, 1);
        start(Map.of());
        assertThat(status(URI + "login", "X-Forwarded-Method: POST", "X-Forwarded-Host: a.example"))
                .isEqualTo(200);
        assertThat(status(URI + "/%6cogin?a", "X-Forwarded-Method: post", "X-Forwarded-Host: A.example.:443"))
                .isEqualTo(429);
        assertThat(status(URI + "login", "X-Forwarded-Method: GET", "X-Forwarded-Host: a.example"))
                .isEqualTo(200);
    }

    @Test
    void aRefusalTakesTheStatusAskedForKeepsTheTrueOneInAHeaderAndNamesNoPolicy() throws Exception {
        coordinator.manner = Manner.REFUSES;
        coordinator.lease(daily("route", 1), 1);
        launch(HttpOptions.DEFAULT);
        assertThat(send(NGINX, URI)).startsWith("HTTP/1.1 403").contains("headgate-status: 503", "retry-after: ");
        coordinator.manner = Manner.LEADS;
        await(server::isReady);

        String admitted = send(NGINX, URI);
        assertThat(admitted).startsWith("HTTP/1.1 200").doesNotContain("headgate-status", "retry-after");
        String id = admitted.replaceFirst("(?s).*headgate-decision-id: (\\S+).*", "$1");
        assertThat(send("GET /v1/decisions/" + id)).contains("\"verdict\":\"charged\"");
        assertThat(send(NGINX, URI))
                .startsWith("HTTP/1.1 403")
                .contains("headgate-status: 429", "retry-after: 86")
                .doesNotContain("route");
        assertThat(send("PURGE /v1/forward-auth?q=1", URI)).startsWith("HTTP/1.1 429");
        assertThat(send(NGINX, URI + "a//../b")).startsWith("HTTP/1.1 403").contains("headgate-status: 400");
        assertThat(send("GET /v1/forward-auth?original=/a?q=100%&refusal_status=200", URI))
                .doesNotStartWith("HTTP/1.1 400");
        assertThat(send("GET /v1/forward-auth?refusal_status=200", URI)).startsWith("HTTP/1.1 400");
    }

    @Test
    void aGatewayMayPassOnABrowsersOriginButAPageCannotCallByItself() throws Exception {
        start(Map.of());
        assertThat(status(URI, "Origin: https://a.example")).isEqualTo(200);
        assertThat(send("GET /v1/forward-auth", "Origin: https://a.example")).contains("X-Forwarded-Uri: missing");
        assertThat(send("POST /v1/forward-auth", URI, "Host: a.example", "Origin: http://a.example"))
                .startsWith("HTTP/1.1 403");
    }

    @Test
    void aRequestMayWaitForALease() throws Exception {
        coordinator.lease(daily("tenant", 100), 10);
        start(Map.of("tenant", "X-Tenant", "cost", "X-Cost"));
        FutureTask<Integer> waiting = new FutureTask<>(() -> status(URI, "X-Tenant: acme", "X-Cost: 50"));
        new Thread(waiting).start();
        coordinator.awaitDemand();
        coordinator.grant("tenant", "acme", 40);
        assertThat(waiting.get()).isEqualTo(200);
    }

    private void start(Map<String, String> headers, String... trustedProxies) {
        launch(new HttpOptions(headers, List.of(trustedProxies), HeaderStyle.DRAFT_10));
        await(server::isReady);
    }

    private void launch(HttpOptions options) {
        server = AgentServer.start(
                new AgentServerConfig("eu", List.of(coordinator.address()), new Endpoint("127.0.0.1", 0), 1_000)
                        .with(options));
    }

    private int status(String... headers) throws IOException {
        return Integer.parseInt(
                send("GET /v1/forward-auth", headers).substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
    }

    private String send(String request, String... headers) throws IOException {
        return exchange(request + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n");
    }

    private String exchange(String request) throws IOException {
        try (Socket socket =
                new Socket(server.httpAddress().host(), server.httpAddress().port())) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
