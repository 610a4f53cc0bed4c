package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.agent.Settlement;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Window;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks, costs that are known afterwards, and holds. */
class SettlingTest {
    private static final Duration HOUR = Duration.ofHours(1);

    private final Rig rig = new Rig();

    @ParameterizedTest
    @MethodSource("slowAndFast")
    void checksSpendNothingAndCountEveryRegion(LongFunction<Policy> limitOf) {
        List<SimulatedAgent> agents = start(limitOf.apply(5));
        rig.ask(agents.get(0), "k", 1);
        rig.ask(agents.get(0), "k", 1);
        rig.run(0.5);

        for (int i = 0; i < 100; i++) {
            assertThat(rig.ask(agents.get(i % 3), "k", 0).remaining()).isEqualTo(3);
        }
        assertThat(rig.spendAll(agents.get(1), "k")).isEqualTo(3);
    }

    @Test
    void checkOfAnUnusedKeyWritesNothingToTheLedger() {
        SimulatedAgent agent = start(fixed(1_000_000)).get(0);
        long moves = rig.cluster.coordinators.leaseMoves();

        assertThat(rig.ask(agent, "k", 0).remaining()).isEqualTo(1_000_000);
        rig.run(20);

        assertThat(rig.cluster.coordinators.leaseMoves()).isEqualTo(moves);
    }

    @Test
    void debtIsRepaidAtTheWholeRateAndStopsEveryRegionMeanwhile() {
        List<SimulatedAgent> agents = start(Rig.perSecond(10, 100));
        assertThat(settle(agents.get(0), rig.ask(agents.get(0), "k", 1), 150)).isEqualTo(Settlement.DONE);
        long settledAt = rig.now();

        Decision refused = rig.ask(agents.get(0), "k", 1);
        rig.run(2);
        assertThat(rig.ask(agents.get(0), "k", 0).allowed()).isFalse();
        assertThat(rig.ask(agents.get(1), "k", 1).allowed()).isFalse();
        while (!rig.ask(agents.get(0), "k", 1).allowed()) {
            rig.run(0.1);
        }

        assertThat(refused.reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(refused.retryAfterMillis()).isBetween(4_800L, 6_000L);
        assertThat((rig.now() - settledAt) / 1e9).isBetween(5.0, 6.0);
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void refundAfterARefusalLetsExactlyThatManyMorePass(LongFunction<Policy> limitOf) {
        SimulatedAgent agent = start(limitOf.apply(10)).get(0);
        List<Decision> admitted =
                Stream.generate(() -> rig.ask(agent, "k", 1)).limit(10).toList();
        assertThat(rig.ask(agent, "k", 1).allowed()).isFalse();
        rig.run(1);

        admitted.subList(0, 4).forEach(decision -> settle(agent, decision, 0));

        assertThat(rig.spendAll(agent, "k")).isEqualTo(4);
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void settlingIsDoneOnce(LongFunction<Policy> limitOf) {
        SimulatedAgent agent = start(limitOf.apply(10)).get(0);
        Decision admitted = rig.ask(agent, "k", 10);

        assertThat(settle(agent, admitted, 6)).isEqualTo(Settlement.DONE);
        assertThat(settle(agent, admitted, 6)).isEqualTo(Settlement.ALREADY_DONE);
        assertThat(settle(agent, admitted, 0)).isEqualTo(Settlement.CONFLICT);
        assertThat(settle(agent, rig.ask(agent, "k", 5), 0)).isEqualTo(Settlement.NOT_ADMITTED);
        assertThat(agent.agent().settle(admitted.id() + (1 << 20), 0, id -> {})).isEqualTo(Settlement.UNKNOWN);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(4);
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void refundCountsTowardsARequestThatNeedsMore(LongFunction<Policy> limitOf) {
        SimulatedAgent agent = start(limitOf.apply(10)).get(0);
        Decision admitted = rig.ask(agent, "k", 6);
        rig.run(5);

        settle(agent, admitted, 1);

        assertThat(rig.ask(agent, "k", 9).allowed()).isTrue();
    }

    /** Trap 11. */
    @Test
    void refundGivesNothingOnceTheBucketHasBeenFull() {
        rig.cluster.keepHistory(64);
        rig.apply(Rig.perSecond(10, 100));
        SimulatedAgent agent = rig.join("us");
        Decision first = rig.ask(agent, "k", 100);
        rig.run(11);
        rig.ask(agent, "k", 100);

        settle(agent, first, 0);

        assertThat(rig.drain(agent, "k")).isZero();
    }

    @Test
    void saturatedKeyGetsItsRefundsLongAfterTheRateWouldHaveCoveredThem() {
        List<SimulatedAgent> agents = start(Rig.perSecond(1_000, 20_000));
        long[] trueCost = {0};
        for (int tick = 0; tick < 3_000; tick++) {
            SimulatedAgent agent = agents.get(tick % 3);
            boolean counted = tick >= 1_000;
            rig.send(agent, "k", 400, decision -> {
                if (decision.allowed()) {
                    trueCost[0] += counted ? 100 : 0;
                    rig.cluster.timeline.after(2_000_000_000L, () -> settle(agent, decision, 100));
                }
            });
            rig.run(0.05);
        }

        assertThat(trueCost[0]).as("true cost in 100 s").isBetween(90_000L, 120_000L);
    }

    @Test
    void refundForAWindowThatHasEndedGivesNothing() {
        Policy policy =
                Policy.of("p", "tenant", new Algorithm.FixedWindow(new Window.Every(Duration.ofSeconds(10))), 9);
        SimulatedAgent agent = start(policy).get(0);
        Decision earlier = rig.ask(agent, "k", 9);
        rig.run(earlier.resetMillis() / 1e3 + 0.1);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(9);

        settle(agent, earlier, 0);

        assertThat(rig.spendAll(agent, "k")).isZero();
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void higherCostIsTakenFromEveryRegion(LongFunction<Policy> limitOf) {
        List<SimulatedAgent> agents = start(limitOf.apply(1_000));
        settle(agents.get(0), rig.ask(agents.get(0), "k", 1), 900);
        rig.run(1);

        assertThat(rig.spendAll(agents.get(1), "k")).isBetween(100L, 102L);
    }

    @Test
    void refusedRequestsCountOnlyAgainstAPolicyThatSaysSo() {
        Policy attempts = fixed(10).toBuilder().chargesRefused(true).build();
        Policy gate = Policy.of("gate", "user", new Rate(1, HOUR), 1);
        SimulatedAgent agent = start(attempts, gate).get(0);

        for (int i = 0; i < 7; i++) {
            assertThat(rig.ask(agent, new Request().tenant("k").user("u")).allowed())
                    .isEqualTo(i == 0);
        }
        rig.run(1);

        assertThat(rig.spendAll(agent, "k")).isEqualTo(3);
    }

    @Test
    void fourAtOnceAcrossRegionsAndAReleaseFreesOneAnywhere() {
        List<SimulatedAgent> agents = start(concurrency(4));
        List<Decision> held = IntStream.range(0, 4)
                .mapToObj(i -> rig.ask(agents.get(i % 2), "k", 1))
                .toList();
        assertThat(held).allMatch(Decision::holds);
        Decision refused = rig.ask(agents.get(2), "k", 1);
        assertThat(refused.reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(refused.retryAfterMillis()).isEqualTo(-1);

        for (int i = 0; i < 4; i++) {
            rig.run(i * 7);
            assertThat(release(agents.get(i % 2), held.get(i))).isEqualTo(Settlement.DONE);
            assertThat(release(agents.get(i % 2), held.get(i))).isEqualTo(Settlement.ALREADY_DONE);
            assertThat(rig.spendAll(agents.get(2), "k")).isEqualTo(1);
        }
    }

    @Test
    void holdTimesOutAndItsLateReleaseFreesNothing() {
        SimulatedAgent agent = start(concurrency(4)).get(0);
        Decision leaked = rig.ask(agent, "k", 4);
        rig.run(59);
        assertThat(rig.spendAll(agent, "k")).isZero();
        rig.run(1.2);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(4);

        release(agent, leaked);

        assertThat(rig.spendAll(agent, "k")).isZero();
    }

    @Test
    void holdsOfACrashedAgentLastUntilTheyMustHaveTimedOut() {
        List<SimulatedAgent> agents = start(concurrency(4));
        rig.ask(agents.get(0), "k", 4);
        agents.get(0).crash();

        rig.run(59);
        assertThat(rig.spendAll(agents.get(1), "k")).isZero();
        rig.run(12);
        assertThat(rig.spendAll(agents.get(1), "k")).isEqualTo(4);
    }

    @Test
    void releaseDuringAnOutageCounts() {
        OnDisconnect local = new OnDisconnect.Local(new Rate(1, HOUR), 1, HOUR);
        SimulatedAgent agent =
                start(concurrency(4).toBuilder().onDisconnect(local).build()).get(0);
        Decision held = rig.ask(agent, "k", 4);
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(20));
        rig.run(15);

        release(agent, held);
        rig.run(8);

        assertThat(rig.spendAll(agent, "k")).isEqualTo(4);
    }

    @Test
    void holdCanBeReleasedAfterItsDecisionHasLeftTheHistory() {
        SimulatedAgent agent = start(concurrency(4)).get(0);
        Decision held = rig.ask(agent, "k", 4);
        IntStream.range(0, 1_000).forEach(i -> rig.tryAcquire(agent, "other" + i, 1));

        assertThat(agent.agent().explain(held.id())).isNull();
        assertThat(release(agent, held)).isEqualTo(Settlement.DONE);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(4);
    }

    @Test
    void allFourAlgorithmsAreChargedTogetherOrNotAtAll() {
        SimulatedAgent agent = start(
                        Policy.of("bucket", "tenant", new Rate(1, HOUR), 5),
                        Policy.of("fixed", "user", new Algorithm.FixedWindow(new Window.Every(HOUR)), 5),
                        Policy.of("sliding", "route", new Algorithm.SlidingWindow(HOUR), 5),
                        Policy.of("holds", "credential", new Algorithm.Concurrency(HOUR), 2))
                .get(0);
        Request all = new Request().tenant("k").user("u").route("/r").credential("c");

        List<Decision> answers =
                Stream.generate(() -> rig.ask(agent, all)).limit(10).toList();

        assertThat(answers).filteredOn(Decision::allowed).hasSize(2);
        assertThat(answers.get(9).policyId()).isEqualTo("holds");
        for (Request one : List.of(new Request().tenant("k"), new Request().user("u"), new Request().route("/r"))) {
            assertThat(rig.ask(agent, one.cost(3)).allowed()).isTrue();
            assertThat(rig.ask(agent, one.cost(1)).allowed()).isFalse();
        }
    }

    private static Stream<LongFunction<Policy>> hourly() {
        return Stream.of(
                limit -> Rig.policy(limit, HOUR, limit),
                SettlingTest::fixed,
                limit -> Policy.of("p", "tenant", new Algorithm.SlidingWindow(HOUR), limit));
    }

    private static Stream<LongFunction<Policy>> slowAndFast() {
        return Stream.concat(hourly(), Stream.of(limit -> Rig.perMinute(limit, limit), SettlingTest::concurrency));
    }

    private static Policy fixed(long limit) {
        return Policy.of("p", "tenant", new Algorithm.FixedWindow(new Window.Every(HOUR)), limit);
    }

    private static Policy concurrency(long limit) {
        return Policy.of("p", "tenant", new Algorithm.Concurrency(Duration.ofMinutes(1)), limit);
    }

    private static Settlement settle(SimulatedAgent agent, Decision decision, long cost) {
        return agent.agent().settle(decision.id(), cost, limitId -> {});
    }

    private static Settlement release(SimulatedAgent agent, Decision decision) {
        return agent.agent().release(decision.id(), limitId -> {});
    }

    private List<SimulatedAgent> start(Policy... policies) {
        rig.cluster.keepHistory(256);
        rig.apply(policies);
        List<SimulatedAgent> agents = rig.threeRegions();
        rig.run(1);
        return agents;
    }
}
