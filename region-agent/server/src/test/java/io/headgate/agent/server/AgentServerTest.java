package io.headgate.agent.server;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headgate.agent.http.HeaderStyle;
import io.headgate.agent.http.HttpOutcome;
import io.headgate.agent.scripted.Policies;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.scripted.ScriptedCoordinator.Manner;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(90)
final class AgentServerTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String NEEDS_A_LEASE = "{\"plan\": \"paid\"}";

    private final HttpClient http = HttpClient.newHttpClient();
    private final ScriptedCoordinator coordinator = new ScriptedCoordinator()
            .lease(daily("tenant", 3), 3)
            .lease(daily("credential", 20), 20)
            .lease(daily("user", 30), 30)
            .lease(daily("ip", 40), 40)
            .lease(daily("route", 50), 50)
            .lease(daily("plan", 100), 10);
    private HeaderStyle style = HeaderStyle.NONE;
    private AgentServer server;

    @AfterEach
    void closeAll() {
        server.close();
        coordinator.close();
    }

    @Test
    void beforeItsFirstPoliciesItIsHealthyButAnswers503() throws Exception {
        coordinator.manner = Manner.REFUSES;
        server = start(0);
        HttpResponse<String> response = decide("{}");
        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.headers().firstValue("content-type")).contains("application/problem+json");
        assertThat(http.send(batch("{}"), BodyHandlers.ofString()).statusCode()).isEqualTo(503);
        assertThat(get("/healthz").statusCode()).isEqualTo(200);
        assertThat(get("/readyz").statusCode()).isEqualTo(503);

        coordinator.manner = Manner.LEADS;
        await(() -> get("/readyz").statusCode() == 200);
    }

    @Test
    void aKeyIsAdmittedUpToItsBurstAndThenToldWhenToRetryRoundedUp() throws Exception {
        startReady();
        HttpResponse<String> admitted = decide("{\"tenant_id\": \"acme\", \"cost\": 3.0}");
        assertThat(admitted.statusCode()).isEqualTo(200);
        assertThat(admitted.headers().firstValue("content-type")).contains("application/json");
        assertThat(admitted.headers().firstValue("retry-after")).isEmpty();
        assertThat(withoutId(admitted)).isEqualTo("""
                {"allowed":true,"retry_after_ms":0,"policy_id":"tenant","decision_id":"","reason":"ok","remaining":0}
                """);

        HttpResponse<String> limited = decide("{\"tenant_id\": \"acme\"}");
        assertThat(limited.statusCode()).isEqualTo(429);
        assertThat(json(limited).get("reason").asText()).isEqualTo("rate_exceeded");
        long millis = json(limited).get("retry_after_ms").asLong();
        assertThat(millis).isBetween(86_000_000L, 87_000_000L);
        assertThat(limited.headers().firstValueAsLong("retry-after")).hasValue((millis + 999) / 1_000);
        assertThat(get("/metrics").body())
                .contains("headgate_agent_decisions_total{reason=\"rate_exceeded\",region=\"eu\"} 1.0")
                .doesNotContain("acme");
    }

    @Test
    void eachFieldReachesItsPolicyAndNothingCarriesOverToTheNextRequest() throws Exception {
        startReady();
        assertCharged("{\"credential_id\": \"k\", \"cost\": 5}", "credential", 15);
        assertCharged("{\"user_id\": \"\\u00e9\"}", "user", 29);
        assertCharged("{\"user_id\": \"é\"}", "user", 28);
        assertCharged("{\"ip\": \"203.0.113.9\"}", "ip", 39);
        assertCharged("{\"attributes\": {\"plan\": \"paid\"}}", "plan", 9);
        assertCharged("{\"route\": \"/v1/search\", \"cost\": 0}", "route", 50);
    }

    @Test
    void anEmptyBodyAndNullFieldsAreAnEmptyRequestAndEachDecisionHasItsOwnId() throws Exception {
        startReady();
        Set<String> ids = new HashSet<>();
        for (String body : List.of(
                "",
                " \n",
                "{}",
                "{\"tenant_id\": null, \"cost\": null, \"attributes\": null}",
                "{\"attributes\": {\"plan\": null}}")) {
            HttpResponse<String> response = decide(body);
            assertThat(response.statusCode()).isEqualTo(200);
            assertThat(withoutId(response))
                    .isEqualTo("{\"allowed\":true,\"retry_after_ms\":0,\"policy_id\":null,\"decision_id\":\"\","
                            + "\"reason\":\"no_policy\",\"remaining\":null}\n");
            assertThat(ids.add(json(response).get("decision_id").asText())).isTrue();
        }
    }

    @Test
    void aBlockIs403AndItsExplanationHoldsNoValueOfTheRequest() throws Exception {
        startReady();
        Policy block = Policy.of("banned", "user", Action.BLOCK).toBuilder()
                .key(List.of("mallory"))
                .build();
        coordinator.tell(new Event.PoliciesSet(List.of(new PolicyVersion(block, 7))));
        await(() -> decide("{\"user_id\": \"mallory\", \"cost\": 0}").statusCode() == 403);
        HttpResponse<String> blocked = decide("{\"user_id\": \"mallory\"}");
        assertThat(blocked.headers().firstValue("retry-after")).isEmpty();
        assertThat(blocked.body()).contains("\"reason\":\"blocked\"", "\"policy_id\":\"banned\"");

        String id = json(blocked).get("decision_id").asText();
        HttpResponse<String> why = get("/v1/decisions/" + id);
        assertThat(json(why).get("policies"))
                .map(policy -> policy.get("policy_id").asText() + " " + policy.get("version") + " "
                        + policy.get("verdict").asText())
                .containsExactlyInAnyOrder("banned 7 blocked", "user 1 not_consulted");
        assertThat(why.body()).doesNotContain("mallory");
        assertThat(Stream.of(id + "000", "x" + id, "7").map(other -> "/v1/decisions/" + other))
                .allSatisfy(path -> assertThat(get(path).statusCode()).isEqualTo(404));
    }

    @Test
    void aCostAboveTheBurstIsNeverToldToRetry() throws Exception {
        startReady();
        HttpResponse<String> response = decide("{\"tenant_id\": \"acme\", \"cost\": " + Long.MAX_VALUE + "}");
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.body()).contains("\"retry_after_ms\":null", "cost_exceeds_burst");
        assertThat(response.headers().firstValue("retry-after")).isEmpty();
    }

    @Test
    void badInputIsAProblemThatNamesTheFieldAndSpendsNothing() throws Exception {
        startReady();
        HttpResponse<String> response = decide("{\"tenant_id\": \"acme\", \"c\\u001b\\\"\\u009bost\": 1}");
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.headers().firstValue("content-type")).contains("application/problem+json");
        assertThat(response.body()).matches("[ -~]*\n");
        assertThat(json(response).get("field").asText()).isEqualTo("c\u001b\"\u009bost");
        assertCharged("{\"tenant_id\": \"acme\"}", "tenant", 2);
    }

    @Test
    void aRequestThatWaitsForALeaseHoldsUpNoOther() throws Exception {
        startReady();
        CompletableFuture<HttpResponse<String>> waiting = waitForALease();
        // One more connection than there are event loops, so that one of them shares the waiter's.
        for (int i = 0; i <= Runtime.getRuntime().availableProcessors(); i++) {
            assertThat(HttpClient.newHttpClient()
                            .send(post("{}"), BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(200);
        }
        assertThat(waiting).isNotDone();
        coordinator.grant("plan", "paid", 40);
        assertThat(waiting.get().statusCode()).isEqualTo(200);
    }

    @Test
    void aWaitThatStoppingCutsShortGetsNoLeaseAndABoundedBackOff() throws Exception {
        startReady();
        CompletableFuture<HttpResponse<String>> waiting = waitForALease();
        server.close();
        HttpResponse<String> response = waiting.get();
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.body()).contains("\"retry_after_ms\":null", "no_lease");
        assertThat(response.headers().firstValueAsLong("retry-after").orElseThrow())
                .isBetween(1L, (long) HttpOutcome.MAX_BACKOFF_SECONDS);
    }

    @Test
    void aBatchIsDecidedInOrderEachByItselfThoughOneOfThemWaits() throws Exception {
        startReady();
        String two = "{\"tenant_id\": \"acme\", \"cost\": 2}";
        CompletableFuture<HttpResponse<String>> waiting = http.sendAsync(
                batch(two, "{\"cost\": 50, \"attributes\": " + NEEDS_A_LEASE + "}", two, "{}"),
                BodyHandlers.ofString());
        coordinator.awaitDemand();
        coordinator.grant("plan", "paid", 40);
        assertThat(waiting.get().statusCode()).isEqualTo(200);
        JsonNode decisions = json(waiting.get()).get("decisions");
        assertThat(decisions)
                .map(each -> each.get("reason").asText() + " "
                        + each.get("policy_id").asText())
                .containsExactly("ok tenant", "ok plan", "rate_exceeded tenant", "no_policy null");
        assertThat(decisions.findValuesAsText("decision_id")).doesNotHaveDuplicates();
        assertThat(http.send(batch(), BodyHandlers.ofString()).body()).isEqualTo("{\"decisions\":[]}\n");
    }

    @Test
    void aBatchWithOneBadRequestOrOneTooManySpendsNothing() throws Exception {
        startReady();
        String good = "{\"tenant_id\": \"acme\"}" + " ".repeat(500);
        assertThat(json(http.send(batch(good, "{\"tenat_id\": \"acme\"}"), BodyHandlers.ofString()))
                        .get("field")
                        .asText())
                .isEqualTo("requests[1].tenat_id");
        String most = String.join(",", Collections.nCopies(RequestReader.MAX_BATCH_REQUESTS, good));
        assertThat(http.send(batch(most, good), BodyHandlers.ofString()).body()).contains("at most 1000 requests");
        assertThat(json(http.send(batch(most), BodyHandlers.ofString())).findValuesAsText("allowed"))
                .hasSize(RequestReader.MAX_BATCH_REQUESTS)
                .startsWith("true", "true", "true", "false");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            none             | ''
            DRAFT-10         | ratelimit: "tenant";r=1;t=17[23]... ratelimit-policy: "tenant";q=3;w=259200
            x-ratelimit      | x-ratelimit-limit: 3 x-ratelimit-remaining: 1 x-ratelimit-reset: 17[23]...
            x_ratelimit_unix | x-ratelimit-limit: 3 x-ratelimit-remaining: 1 x-ratelimit-reset: [0-9]{10}
            """)
    void eachStyleOfHeadersDescribesTheLimitIfOneApplies(String name, String pattern) throws Exception {
        style = HeaderStyle.named(name);
        startReady();
        assertThat(limitHeaders(decide("{\"tenant_id\": \"acme\", \"cost\": 2}")))
                .matches(pattern);
        assertThat(limitHeaders(decide("{}"))).isEmpty();
    }

    @Test
    void aRefusalsDraftHeaderEndsWhenItsRetryAfterDoes() throws Exception {
        style = HeaderStyle.DRAFT_10;
        startReady();
        decide("{\"tenant_id\": \"acme\", \"cost\": 3}");
        HttpResponse<String> limited = decide("{\"tenant_id\": \"acme\"}");
        assertThat(limitHeaders(limited))
                .contains(
                        ";r=0;t=" + limited.headers().firstValue("retry-after").orElseThrow() + " ");
    }

    @Test
    void settlingRefundsOnceHoweverOftenItIsSentAndRefusesAnotherCost() throws Exception {
        startReady();
        HttpResponse<String> admitted = decide("{\"user_id\": \"u\", \"cost\": 20}");
        for (String bad :
                List.of("", "{}", "{\"cost\": -1}", "{\"cost\": null}", "{\"cost\": 5, \"user_id\": \"u\"}")) {
            assertThat(after(admitted, "settle", bad).statusCode()).as(bad).isEqualTo(400);
        }
        assertThat(after(admitted, "settle", "{\"cost\": 5}").body()).isEqualTo("{\"result\":\"done\"}\n");
        assertThat(after(admitted, "settle", "{\"cost\": 5}").body()).isEqualTo("{\"result\":\"already_done\"}\n");
        assertThat(after(admitted, "settle", "{\"cost\": 4}").statusCode()).isEqualTo(409);
        assertCharged("{\"user_id\": \"u\", \"cost\": 0}", "user", 25);

        assertThat(after(decide("{\"user_id\": \"u\", \"cost\": 31}"), "settle", "{\"cost\": 0}")
                        .statusCode())
                .isEqualTo(409);
        assertThat(http.send(post("/v1/decisions/7/settle", "{\"cost\": 0}"), BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void releasingFreesOneSlotHoweverOftenItIsSent() throws Exception {
        coordinator.lease(Policies.atOnce("export", 1), 1);
        startReady();
        String export = "{\"attributes\": {\"export\": \"x\"}}";
        HttpResponse<String> first = decide(export);
        assertThat(after(first, "release", "{\"cost\": 1}").statusCode()).isEqualTo(400);
        assertThat(decide(export).headers().firstValueAsLong("retry-after").orElseThrow())
                .isBetween(1L, (long) HttpOutcome.MAX_BACKOFF_SECONDS);
        assertThat(after(first, "release", "").body()).contains("\"done\"");
        assertThat(decide(export).statusCode()).isEqualTo(200);
        assertThat(after(first, "release", "{}").body()).contains("already_done");
        assertThat(decide(export).statusCode()).isEqualTo(429);
    }

    @Test
    void anAgentWhosePortIsTakenDoesNotStart() {
        startReady();
        assertThatThrownBy(() -> start(server.httpAddress().port()))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("already in use");
    }

    private CompletableFuture<HttpResponse<String>> waitForALease() {
        CompletableFuture<HttpResponse<String>> waiting =
                http.sendAsync(post("{\"cost\": 50, \"attributes\": " + NEEDS_A_LEASE + "}"), BodyHandlers.ofString());
        coordinator.awaitDemand();
        return waiting;
    }

    private HttpResponse<String> after(HttpResponse<String> decision, String action, String body) throws Exception {
        String path = "/v1/decisions/" + json(decision).get("decision_id").asText() + "/" + action;
        return http.send(post(path, body), BodyHandlers.ofString());
    }

    private static String limitHeaders(HttpResponse<String> response) {
        return response.headers().map().entrySet().stream()
                .filter(header -> header.getKey().contains("ratelimit"))
                .map(header -> header.getKey() + ": " + String.join(",", header.getValue()))
                .collect(Collectors.joining(" "));
    }

    private void assertCharged(String body, String policyId, long remaining) throws Exception {
        JsonNode decision = json(decide(body));
        assertThat(decision.get("policy_id").asText()).isEqualTo(policyId);
        assertThat(decision.get("remaining").asLong()).isEqualTo(remaining);
    }

    private AgentServer start(int port) {
        return AgentServer.start(
                new AgentServerConfig("eu", List.of(coordinator.address()), new Endpoint("127.0.0.1", port), 1_000)
                        .with(new HttpOptions(Map.of(), List.of(), style)));
    }

    private void startReady() {
        server = start(0);
        await(server::isReady);
    }

    private HttpResponse<String> decide(String body) throws Exception {
        return http.send(post(body), BodyHandlers.ofString());
    }

    private HttpRequest batch(String... requests) {
        return post("/v1/decisions/batch", "{\"requests\": [" + String.join(",", requests) + "]}");
    }

    private HttpRequest post(String body) {
        return post("/v1/decisions", body);
    }

    /** With the content type that {@code curl -d} sends. */
    private HttpRequest post(String path, String body) {
        return to(path).header("content-type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
    }

    private HttpResponse<String> get(String path) throws Exception {
        return http.send(to(path).build(), BodyHandlers.ofString());
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + server.httpAddress() + path));
    }

    private static JsonNode json(HttpResponse<String> response) throws IOException {
        return JSON.readTree(response.body());
    }

    private static String withoutId(HttpResponse<String> response) throws IOException {
        return response.body().replace(json(response).get("decision_id").asText(), "");
    }
}
