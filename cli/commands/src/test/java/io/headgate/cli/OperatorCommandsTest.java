package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.json.Json;
import io.headgate.model.Endpoint;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands against one real coordinator and two agents. Each test has policies and tenants of its own. */
class OperatorCommandsTest {
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static Coordinator coordinator;
    private static AgentServer us;
    private static AgentServer eu;

    @BeforeAll
    static void start(@TempDir Path data) {
        coordinator = Coordinator.start(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, data));
        us = AgentServer.start(new AgentServerConfig("us", List.of(coordinator.listenAddress()), ANY_PORT, 1_000));
        eu = AgentServer.start(new AgentServerConfig("eu", List.of(coordinator.listenAddress()), ANY_PORT, 1_000));
        await().atMost(PATIENCE).until(() -> us.isReady() && eu.isReady());
    }

    @AfterAll
    static void stop() {
        us.close();
        eu.close();
        coordinator.close();
    }

    @Test
    void applySaysWhatChangedAndDeleteRemoves() {
        String policy = policy("life");

        assertThat(apply(policy).succeeded().out()).containsPattern("life +1 +created");
        assertThat(apply(policy).succeeded().out()).containsPattern("life +1 +unchanged");
        assertThat(apply(policy.replace("6000", "7000")).succeeded().out()).containsPattern("life +2 +updated");
        assertThat(run("policy", "list").out())
                .containsPattern("life +2 +enforce +tenant +30000/minute +7000 +- +test=life");

        run("policy", "delete", "life").succeeded();

        assertThat(run("policy", "list").out()).doesNotContain("life");
        assertThat(run("policy", "get", "life").exitCode()).isEqualTo(1);
        assertThat(run("policy", "delete", "life").exitCode()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void whatGetPrintsAppliesUnchangedAndHidesCredentials(String format) {
        String id = "again-" + format;
        apply(policy(id).replace("tenant", "[tenant, credential]") + "    key: [\"Zoë 010 \\e\\x7f\\x9b😀\", s3cret]")
                .succeeded();

        String printed = run("policy", "get", id, "-o", format).succeeded().out();

        assertThat(printed).contains("digest:").doesNotContain("s3cret", "\033", "\177", "\u009b");
        assertThat(apply(printed).succeeded().out()).contains("unchanged");
        assertThat(apply(run("policy", "list", "-o", "json").out()).succeeded().out())
                .doesNotContain("updated");
    }

    @Test
    void aStaleVersionRefusesTheWholeFile() {
        apply(policy("stale")).succeeded();
        String seen = run("policy", "get", "stale").out();
        apply(policy("stale").replace("6000", "1")).succeeded();

        Run late = apply(policy("bystander") + "---\n" + seen);

        assertThat(late.exitCode()).isEqualTo(1);
        assertThat(late.err()).contains("stale", "version").hasLineCount(1);
        assertThat(run("policy", "get", "stale", "-o", "json").json("burst_capacity"))
                .isEqualTo(1);
        assertThat(run("policy", "get", "bystander").exitCode()).isEqualTo(1);
    }

    @Test
    void aPolicyMayReplaceOneThatTheClusterHasButNoOther() {
        apply(policy("base")).succeeded();

        assertThat(apply(policy("override") + "    replaces: [base, typo]"))
                .isEqualTo(new Run(2, "", "headgate: policy 'override' replaces 'typo', which does not exist\n"));
        assertThat(apply(policy("override") + "    replaces: base").succeeded().err())
                .isEmpty();
    }

    @Test
    void showGivesTheLeasesAndTheirSumsInThePolicysPeriod() {
        apply(policy("shown")).succeeded();

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(run("ledger", "show", "shown").out())
                        .containsPattern("\\d+ +us +\\d+ +\\d+ +[\\d.]+/minute +[\\d.]+ +in \\d")
                        .containsPattern("\\d+ +eu ")
                        .containsPattern("limit[- ]+30000/minute +6000"));
        assertThat(run("ledger", "show", "shown", "-o", "json").json("accounts", 0, "limit"))
                .isEqualTo(Map.of("rate_per_second", 500, "burst", 6000));
        assertThat(run("ledger", "verify").succeeded().out()).startsWith("OK");
    }

    @Test
    void showEscapesAKeysLabelAndSaysWhenTheListIsCut() {
        apply(policy("busy")).succeeded();
        String body =
                Json.compact(Map.of("tenant_id", "evil\033[2J", "cost", 5_000, "attributes", Map.of("test", "busy")));
        HttpRequest beyondOneSlice = HttpRequest.newBuilder(URI.create("http://" + us.httpAddress() + "/v1/decisions"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();

        await().atMost(PATIENCE).untilAsserted(() -> {
            HTTP.send(beyondOneSlice, HttpResponse.BodyHandlers.discarding());
            assertThat(run("ledger", "show", "busy", "--key", "evil\033[2J").out())
                    .contains("key evil")
                    .doesNotContain("\033");
            assertThat(run("ledger", "show", "busy", "--max-accounts", "1").err())
                    .contains("showing 1 of 2 accounts");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"sliding_window, window: 1h", "sliding_window, window: 30d", "concurrency, hold_timeout: 1h"})
    void showGivesAKeysUsageInEveryRegion(String algorithm) {
        String id = "usage-" + Math.abs((long) algorithm.hashCode());
        apply("policies: [{id: %s, scope: tenant, match: {test: %s}, limit: 9000, max_wait: 60s, algorithm: %s}]"
                        .formatted(id, id, algorithm))
                .succeeded();
        String body = Json.compact(Map.of("tenant_id", "acme", "cost", 3, "attributes", Map.of("test", id)));
        for (AgentServer agent : List.of(us, eu)) {
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + agent.httpAddress() + "/v1/decisions"))
                    .POST(HttpRequest.BodyPublishers.ofString(body))
                    .build();
            await().atMost(PATIENCE)
                    .until(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString())
                            .body()
                            .contains("\"reason\":\"ok\""));
        }

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(
                                run("ledger", "show", id, "--key", "acme").out())
                        .contains("Used: 6 of 9000."));
        assertThat(run("ledger", "show", id, "--key", "acme", "-o", "json").json("accounts", 0, "usage", "used"))
                .isEqualTo(6);
    }

    @Test
    void statusNamesTheLeaderAndTheAgents() {
        Run status = run("cluster", "status", "-o", "json").succeeded();

        assertThat(status.json("leader")).isEqualTo("c1");
        assertThat((Integer) status.json("epoch")).isPositive();
        assertThat(status.json("members", 0, "role")).isEqualTo("leader");
        assertThat(List.of(status.json("agents", 0, "region"), status.json("agents", 1, "region")))
                .containsExactlyInAnyOrder("us", "eu");
        assertThat(run("cluster", "status").out())
                .startsWith("Leader c1, epoch ")
                .contains(" us ", " eu ");
    }

    @Test
    void theWrongPortIsAFailureThatNamesIt() {
        Run run = Run.of("policy", "list", "--coordinators", us.httpAddress().toString(), "--timeout", "300ms");

        assertThat(run.exitCode()).isEqualTo(1);
        assertThat(run.err()).contains(us.httpAddress().toString()).hasLineCount(1);
    }

    private static String policy(String id) {
        return Run.POLICY.replace("id: api", "id: " + id) + "    match: {test: " + id + "}\n";
    }

    private static Run apply(String file) {
        return Run.with(variables(), file, "policy", "apply", "-f", "-");
    }

    private static Run run(String... args) {
        return Run.with(variables(), "", args);
    }

    private static Map<String, String> variables() {
        return Map.of("HEADGATE_COORDINATORS", coordinator.listenAddress().toString(), "HEADGATE_TIMEOUT", "60s");
    }
}
