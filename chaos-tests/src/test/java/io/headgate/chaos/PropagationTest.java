package io.headgate.chaos;

import static io.headgate.chaos.cluster.Cluster.REGIONS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.SteadyTraffic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** From sending an admin request, itself a round trip from the coordinators, until every agent's answers show it. */
@Tag("measure")
@Tag("propagation")
class PropagationTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 200);
    private static final double TARGET_MILLIS = 250;
    private static final Duration PROBE_GAP = Duration.ofMillis(2);
    private static final long REQUESTS_PER_SECOND = 300;

    private static final Plan HIGH = new Plan("probed", "tenant", 600_000, 3_000).with("max_wait", "0s");
    private static final Plan LOW = new Plan(HIGH.id(), HIGH.scope(), HIGH.perMinute(), 1_000, HIGH.fields());

    /** Only the lower burst refuses it as too costly. */
    private static final Ask BETWEEN = HIGH.ask("acme", 2_000);

    private static final Predicate<Call> LOWERED = call -> call.reason().equals("cost_exceeds_burst");

    @RegisterExtension
    static final Run RUN = new Run(List.of(HIGH, FaultScenario.API));

    private final Map<String, List<Double>> millis = new LinkedHashMap<>();

    @Test
    void aChangeABlockAndARollbackReachEveryAgentWithinAQuarterOfASecond() throws IOException, InterruptedException {
        List<Api> admins = new ArrayList<>();
        for (String coordinator : RUN.cluster().members()) {
            Api admin = RUN.cluster().distantApi(coordinator);
            admin.get("/v1/policies").ok();
            admins.add(admin);
        }
        // Three times its rate, so that the ledger has other work.
        Ask busy = FaultScenario.API.ask("busy", 5);
        try (SteadyTraffic traffic = new SteadyTraffic(RUN.client(), busy, REQUESTS_PER_SECOND, REGIONS.get(0))) {
            for (int round = 0; round < ROUNDS; round++) {
                traffic.moveTo(REGIONS.get(round / 10 % REGIONS.size()));
                playRound(admins.get(round % admins.size()), round);
            }
        }
        SoftAssertions targets = new SoftAssertions();
        for (Map.Entry<String, List<Double>> kind : millis.entrySet()) {
            List<Double> sorted = kind.getValue().stream().sorted().toList();
            String name = kind.getKey() + " in force on every agent, of " + sorted.size() + ": ";
            RUN.report(name + "median", percentile(sorted, 50), "ms");
            RUN.report(name + "p99", percentile(sorted, 99), "ms");
            RUN.report(name + "slowest", percentile(sorted, 100), "ms");
            targets.assertThat(percentile(sorted, 99)).as(kind.getKey()).isLessThanOrEqualTo(TARGET_MILLIS);
        }
        targets.assertAll();
    }

    private void playRound(Api admin, int round) throws InterruptedException {
        String policy = "/v1/policies/" + HIGH.id();
        long version = time("change", () -> admin.send("PUT", policy, LOW.policy()), BETWEEN, LOWERED)
                .required("version")
                .asLong();
        time(
                "rollback",
                () -> admin.send("POST", policy + "/rollback", Map.of("to", version - 1)),
                BETWEEN,
                LOWERED.negate());
        Ask intruder = HIGH.ask("intruder-" + round, 0);
        Map<String, Object> block = Map.of("match", Map.of("tenant", intruder.key()), "reason", "a drill");
        time(
                "block",
                () -> admin.send("POST", "/v1/blocks", block),
                intruder,
                call -> call.reason().equals("blocked"));
    }

    /** Returns the admin API's answer. */
    private JsonNode time(
            String kind, Supplier<CompletableFuture<Api.Reply>> request, Ask probe, Predicate<Call> inForce)
            throws InterruptedException {
        List<String> behind = new ArrayList<>(REGIONS);
        assertThat(behind).as("before the %s", kind).noneMatch(region -> shows(region, probe, inForce));
        long sentNanos = System.nanoTime();
        CompletableFuture<Api.Reply> reply = request.get();
        while (!behind.isEmpty() && System.nanoTime() - sentNanos < Run.PATIENCE.toNanos()) {
            TimeUnit.NANOSECONDS.sleep(PROBE_GAP.toNanos());
            behind.removeIf(region -> shows(region, probe, inForce));
        }
        millis.computeIfAbsent(kind, unused -> new ArrayList<>()).add((System.nanoTime() - sentNanos) / 1e6);
        JsonNode answer = reply.join().ok();
        assertThat(behind).as("regions that never showed the %s", kind).isEmpty();
        return answer;
    }

    private static boolean shows(String region, Ask probe, Predicate<Call> inForce) {
        Call call = RUN.client().call(region, probe);
        assertThat(call.status()).as("%s", call).isIn(200, 403, 429);
        return inForce.test(call);
    }

    private static double percentile(List<Double> sorted, int percent) {
        return sorted.get((sorted.size() * percent + 99) / 100 - 1);
    }
}
