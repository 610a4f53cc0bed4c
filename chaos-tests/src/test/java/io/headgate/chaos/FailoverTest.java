package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.SteadyTraffic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What losing or restarting a process costs, with the default lease and {@code max_wait}. */
@Tag("measure")
@Tag("failover")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FailoverTest {
    private static final int TRIALS = Integer.getInteger("trials", 20);
    private static final int ROLLING_RESTARTS = 3;
    private static final Duration TARGET = Duration.ofSeconds(2);
    private static final Duration SETTLING = Duration.ofSeconds(3);

    /** Each region asks for a fifth of the rate, which its lease covers. */
    private static final Plan STEADY = new Plan("steady", "tenant", 6_000, 150);

    private static final int REQUESTS_PER_SECOND = 60;

    /** Refills so quickly that no trial is held up by the one before. */
    private static final Plan GATHERED = new Plan("gathered", "tenant", 60_000, 300).with("max_wait", "10s");

    @RegisterExtension
    static final Run RUN = new Run(List.of(STEADY, GATHERED));

    private final Nemesis nemesis = new Nemesis(RUN.cluster());

    @Test
    @Order(1)
    void aNewLeaderServesWithinTwoSecondsAndTrafficWithinItsLeaseIsNeverRefused() throws Exception {
        List<Double> written = new ArrayList<>();
        List<Double> gathered = new ArrayList<>();
        History history = underTraffic("leader kills", () -> {
            for (int trial = 0; trial < TRIALS; trial++) {
                String leader = RUN.cluster().leadership().leader();
                long killedNanos = System.nanoTime();
                nemesis.kill(leader);
                // No slice holds this cost, so only a leader that has reached all three agents can get it admitted.
                Ask whole = GATHERED.ask("trial-" + trial, GATHERED.burst());
                String region = Cluster.REGIONS.get(trial % Cluster.REGIONS.size());
                CompletableFuture<Call> admitted = CompletableFuture.supplyAsync(() ->
                        eagerly().until(() -> RUN.client().call(region, whole), Call::admitted));
                written.add((firstWriteNanos(leader, trial) - killedNanos) / 1e9);
                gathered.add((admitted.join().receivedNanos() - killedNanos) / 1e9);
                nemesis.restart(leader);
                Thread.sleep(SETTLING.toMillis());
            }
            return null;
        });

        double p95 = Math.max(
                reportTimes("a policy change is acknowledged", written),
                reportTimes("a burst is gathered from every region", gathered));
        assertAllAdmitted(history);
        assertThat(p95).isLessThanOrEqualTo(TARGET.toMillis() / 1e3);
    }

    @Test
    @Order(2)
    void aRollingRestartOfTheCoordinatorsRefusesNothing() throws Exception {
        assertAllAdmitted(underTraffic(
                "coordinator restarts", () -> restartInTurn(RUN.cluster().members())));
    }

    @Test
    @Order(3)
    void aRollingRestartOfTheAgentsKeepsTheCeiling() throws Exception {
        History history = underTraffic("agent restarts", () -> restartInTurn(Cluster.REGIONS));

        int lost = history.calls().size() - history.admissions().size();
        double lostSeconds = (double) lost / REQUESTS_PER_SECOND * Cluster.REGIONS.size();
        RUN.report(
                "agent restarts: a region's traffic that is lost to each",
                lostSeconds / ROLLING_RESTARTS / Cluster.REGIONS.size(),
                "s");
        assertThat(STEADY.checker().check(history.admissions()).holds()).isTrue();
    }

    private static History underTraffic(String name, Callable<?> faults) throws Exception {
        long startNanos;
        try (SteadyTraffic traffic = new SteadyTraffic(RUN.client(), STEADY.ask(name, 1), REQUESTS_PER_SECOND, "us")) {
            traffic.moveTo(Cluster.REGIONS.toArray(String[]::new));
            Thread.sleep(SETTLING.toMillis());
            startNanos = System.nanoTime();
            faults.call();
        }
        History history = RUN.client().history(STEADY, name).sentAfter(startNanos);
        Map<String, Long> answers = history.calls().stream()
                .collect(Collectors.groupingBy(
                        call -> call.status() == Call.NO_ANSWER
                                ? "no answer"
                                : call.status() == 503 ? "not ready" : call.reason(),
                        TreeMap::new,
                        Collectors.counting()));
        RUN.report(name + ": " + answers);
        RUN.reportLoad();
        return history;
    }

    private Void restartInTurn(List<String> servers) throws IOException, InterruptedException {
        for (int round = 0; round < ROLLING_RESTARTS; round++) {
            for (String server : servers) {
                nemesis.stop(server);
                nemesis.restart(server);
                Thread.sleep(SETTLING.toMillis());
            }
        }
        return null;
    }

    private static long firstWriteNanos(String dead, int trial) {
        Api survivor = RUN.cluster()
                .api(RUN.cluster().members().stream()
                        .filter(id -> !id.equals(dead))
                        .findFirst()
                        .orElseThrow());
        Map<String, Object> policy = new Plan("written", "tenant", 60, trial + 1).policy();
        eagerly()
                .until(() ->
                        survivor.call("PUT", "/v1/policies/written", policy).status() / 100 == 2);
        return System.nanoTime();
    }

    private static ConditionFactory eagerly() {
        return await().atMost(Run.PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    /** Returns the 95th percentile, by nearest rank. */
    private static double reportTimes(String event, List<Double> seconds) throws IOException {
        List<Double> sorted = seconds.stream().sorted().toList();
        IntFunction<Double> percentile = percent -> sorted.get((percent * sorted.size() + 99) / 100 - 1);
        for (int percent : List.of(50, 95, 100)) {
            RUN.report("from the kill until " + event + ", p" + percent, percentile.apply(percent), "s");
        }
        return percentile.apply(95);
    }

    private static void assertAllAdmitted(History history) {
        Run.assertCeilingHolds(STEADY, history);
        assertThat(history.calls().stream().filter(Call::refused).limit(10)).isEmpty();
    }
}
