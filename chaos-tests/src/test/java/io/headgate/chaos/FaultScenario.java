package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Cluster.Leadership;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.SteadyTraffic;
import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * One tenant asks for three times its rate while its traffic moves, the leader is killed, and its busy region is cut
 * off and healed. This asserts what no slow machine excuses, and returns the rates for the caller to judge.
 */
final class FaultScenario {
    static final Plan API = new Plan("api", "tenant", 30_000, 6_000);

    /** The same limit, with time for a loaded machine to answer, but too little to refill what one slice lacks. */
    static final Plan PATIENT_API = new Plan("patient-api", "tenant", 30_000, 6_000).with("max_wait", "5s");

    private static final String TENANT = "acme";
    private static final long DEMAND_PER_SECOND = 1_500;
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** More than two regions' equal parts, over too long for a few stored tokens to reach it. */
    private static final double MOST_OF_THE_RATE = 0.9;

    private static final Duration SUSTAINED = Duration.ofSeconds(2);

    private final Run run;
    private final Pace pace;
    private final Nemesis nemesis;
    private String hot = Cluster.REGIONS.get(0);

    /** The lease, the cost of each request, the number of shifts, and how long each rate is measured for. */
    record Pace(Duration lease, long cost, int shifts, Duration steady, Duration afterShift, Duration throughFailover) {
        /** The policy that the cluster must have. */
        Plan api() {
            return API.with("lease_duration", lease.toSeconds() + "s");
        }
    }

    /** Admitted cost, in percent of the refill in the same time. */
    record Rates(double steady, double worstAfterShift, double throughFailover) {}

    FaultScenario(Run run, Pace pace) {
        this.run = run;
        this.pace = pace;
        nemesis = new Nemesis(run.cluster());
    }

    Rates play() throws IOException, InterruptedException {
        Rates rates;
        try (SteadyTraffic traffic =
                new SteadyTraffic(run.client(), API.ask(TENANT, pace.cost()), DEMAND_PER_SECOND / pace.cost(), hot)) {
            awaitDrainedBurst();
            double steady = measure("one busy region", System.nanoTime(), pace.steady());
            rates = new Rates(steady, shift(traffic), failOver());
            cutOffAndHeal(traffic);
        } finally {
            // A failure here must not leave the cluster cut for the tests that follow.
            nemesis.heal(hot);
        }
        judge(history());
        run.cluster().operator().run("ledger", "verify");
        return rates;
    }

    /** Stored tokens would flatter every rate. They are gone once triple demand gets no more than the refill. */
    private void awaitDrainedBurst() {
        await("the burst is drained").atMost(Run.PATIENCE).until(() -> {
            History history = history();
            History recent = history.answeredIn(System.nanoTime() - SECOND.toNanos(), SECOND);
            return history.admittedCost() >= API.burst()
                    && recent.admittedCost() <= 1.02 * API.refillIn(SECOND)
                    && recent.calls().stream().anyMatch(Call::refused);
        });
    }

    private double shift(SteadyTraffic traffic) throws IOException, InterruptedException {
        double worst = Double.MAX_VALUE;
        for (int shift = 1; shift <= pace.shifts(); shift++) {
            hot = Cluster.REGIONS.get(shift % Cluster.REGIONS.size());
            long movedNanos = traffic.moveTo(hot);
            double rate = measure("from 1 s after a shift to " + hot, movedNanos + SECOND.toNanos(), pace.afterShift());
            worst = Math.min(worst, rate);
            awaitMostOfTheRate(movedNanos, hot);
        }
        return worst;
    }

    private double failOver() throws IOException, InterruptedException {
        Leadership before = run.cluster().leadership();
        long killedNanos = nemesis.kill(before.leader());
        // No slice holds this cost, so only a working leader that has reached the agents can get it admitted.
        Call gathered = await("a new leader gathers a burst")
                .atMost(Run.PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> run.client().call(hot, PATIENT_API.ask("new-" + System.nanoTime(), 5_000)),
                        Call::admitted);
        double rate = measure("from the leader's death", killedNanos, pace.throughFailover());
        reportTime(
                "failover: from the kill until a request that needs the ledger passes",
                killedNanos,
                gathered.receivedNanos());
        nemesis.restart(before.leader());
        assertThat(run.cluster().leadership().epoch()).isGreaterThan(before.epoch());
        return rate;
    }

    private void cutOffAndHeal(SteadyTraffic traffic) throws IOException {
        String[] others =
                Cluster.REGIONS.stream().filter(region -> !region.equals(hot)).toArray(String[]::new);
        awaitMostOfTheRate(System.nanoTime() - SUSTAINED.toNanos(), hot);
        long cutNanos = nemesis.cutOff(hot);
        traffic.moveTo(Cluster.REGIONS.toArray(String[]::new));
        // The last heartbeat that could renew the lease was sent before the cut.
        long expiredNanos = cutNanos + pace.lease().toNanos();
        awaitMostOfTheRate(expiredNanos, others);
        run.client().awaitAnswers();

        History cutOff = history().sentAfter(cutNanos);
        List<Admission> onItsLease = cutOff.in(hot).admissions();
        assertThat(onItsLease)
                .as("admissions in %s while its lease lasted", hot)
                .isNotEmpty();
        assertThat(cutOff.in(hot).sentAfter(expiredNanos).calls().stream()
                        .map(Call::reason)
                        .distinct())
                .as("the answers in %s after its lease expired", hot)
                .containsExactly("no_lease");
        reportTime(
                "cut-off: until the region's last admission",
                cutNanos,
                onItsLease.get(onItsLease.size() - 1).latestNanos());
        reportTime("cut-off: until the other regions have the rate", cutNanos, awaitMostOfTheRate(cutNanos, others));

        // Every region is still asking, so a revived lease would now be spent twice.
        long healedNanos = nemesis.heal(hot);
        List<Admission> again = await(hot + " is served again")
                .atMost(Run.PATIENCE)
                .until(() -> history().in(hot).sentAfter(healedNanos).admissions(), admitted -> !admitted.isEmpty());
        reportTime(
                "healed: until the region's first admission",
                healedNanos,
                again.get(0).latestNanos());
        awaitMostOfTheRate(traffic.moveTo(hot), hot);
    }

    private void judge(History history) throws IOException {
        Verdict verdict = Run.assertCeilingHolds(API, history);
        run.report("requests", history.calls().size(), "");
        run.report("largest overshoot in any interval (negative: room)", verdict.maxOvershoot(), "tokens");
        Run.assertCheckerCanFail(API, history);
    }

    /** Returns when they began to get it. */
    private long awaitMostOfTheRate(long sinceNanos, String... regions) {
        return await(List.of(regions) + " get most of the rate")
                .atMost(Run.PATIENCE)
                .pollInterval(Duration.ofMillis(250))
                .until(
                        () -> history()
                                .sentAfter(sinceNanos)
                                .in(regions)
                                .firstWindowAdmitting(MOST_OF_THE_RATE * API.refillIn(SUSTAINED), SUSTAINED),
                        OptionalLong::isPresent)
                .getAsLong();
    }

    private double measure(String phase, long startNanos, Duration window) throws IOException, InterruptedException {
        TimeUnit.NANOSECONDS.sleep(startNanos + window.toNanos() - System.nanoTime());
        run.client().awaitAnswers();
        double percent = 100 * history().answeredIn(startNanos, window).in(hot).admittedCost() / API.refillIn(window);
        run.report("rate: " + phase + ", for " + window.toSeconds() + " s", percent, "% of R");
        return percent;
    }

    private void reportTime(String figure, long fromNanos, long toNanos) throws IOException {
        run.report(figure, (toNanos - fromNanos) / 1e9, "s");
    }

    private History history() {
        return run.client().history(API, TENANT);
    }
}
