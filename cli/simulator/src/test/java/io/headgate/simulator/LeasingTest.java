package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Agent;
import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.log.Move;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.SimulatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What users are promised of three regions 80 ms from the coordinators, beyond the ceiling. */
class LeasingTest {
    private static final Policy PAID = Rig.perMinute(30_000, 6_000);

    private final Rig rig = new Rig();

    @ParameterizedTest
    @CsvSource({
        "30000,PT1M,6000",
        "100,PT1M,10",
        "5,PT1M,5",
        "1,PT1M,1",
        "2,PT1S,2",
        "10,PT1H,10",
        "1000,PT24H,1000",
        "250,PT24H,7"
    })
    void newTenantCanSpendItsWholeBurstInOneRegionOfAClusterThatHasJustStarted(
            long tokens, Duration period, long burst) {
        Policy policy = Rig.policy(tokens, period, burst);
        rig.apply(policy);
        List<SimulatedAgent> agents =
                Stream.of("us", "eu", "ap").map(rig.cluster::startAgent).toList();
        agents.forEach(rig::ready);

        assertThat(rig.spendAll(agents.get(1), "one by one")).isGreaterThanOrEqualTo(burst);
        assertThat(rig.ask(agents.get(2), "in one request", burst).reason()).isEqualTo(Reason.OK);
        List<Decision> answers = new ArrayList<>();
        for (int i = 0; i < burst; i++) {
            rig.send(agents.get(0), "all at once", 1, answers::add);
        }
        rig.runUntil(() -> answers.size() == burst);
        assertThat(answers).allMatch(Decision::allowed);
        rig.assertCeilingHeld(policy);
    }

    @ParameterizedTest
    @CsvSource({"100,PT1M,10", "5,PT1M,5", "2,PT1M,2", "10,PT1H,10", "20,PT1M,20", "100,PT24H,100"})
    void burstSpentAcrossRegionsInTurnIsAdmittedWhole(long tokens, Duration period, long burst) {
        Policy policy = Rig.policy(tokens, period, burst);
        rig.apply(policy);
        List<SimulatedAgent> agents = rig.threeRegions();

        for (int i = 0; i < burst; i++) {
            assertThat(rig.ask(agents.get(i % 3), "k", 1).reason())
                    .as("request %d", i)
                    .isEqualTo(Reason.OK);
        }
        rig.assertCeilingHeld(policy);
    }

    @ParameterizedTest
    @CsvSource({"1,PT1M,1,0", "1,PT1M,1,1", "2,PT1M,2,2", "5,PT1M,5,1", "1,PT1S,3,1", "10,PT1H,10,0", "10,PT1H,10,2"})
    void retryAtThePromisedTimeIsAdmittedAndIsNotNeedlesslyLate(long tokens, Duration period, long burst, int region) {
        Policy policy = Rig.policy(tokens, period, burst);
        rig.apply(policy);
        List<SimulatedAgent> agents = rig.threeRegions();
        assertThat(rig.ask(agents.get(0), "k", burst).allowed()).isTrue();

        for (int round = 0; round < 4; round++) {
            SimulatedAgent agent = agents.get((round + 1) * region % 3);
            Decision refusal = rig.ask(agent, "k", 1);
            assertThat(refusal.reason()).isEqualTo(Reason.RATE_EXCEEDED);
            assertThat(refusal.retryAfterMillis()).isBetween(1L, period.toMillis() / tokens * 1_002 / 1_000 + 600);
            rig.run(refusal.retryAfterMillis() / 1e3);
            assertThat(rig.ask(agent, "k", 1).reason()).as("round %d", round).isEqualTo(Reason.OK);
        }
        rig.assertCeilingHeld(policy);
    }

    @Test
    void retryTimeHoldsWhileAnotherRegionsReportsAreInFlight() {
        for (int seed = 0; seed < 200; seed++) {
            Rig jittery = new Rig(new SimulatedCluster(seed, Duration.ofMillis(80), Duration.ofMillis(10)));
            jittery.apply(Rig.perMinute(30, 3));
            List<SimulatedAgent> agents = jittery.threeRegions();
            agents.forEach(agent -> List.of(agent.up, agent.down).forEach(wire -> wire.jitter(Duration.ofMillis(15))));
            jittery.spendAll(agents.get(0), "k");
            jittery.run(seed % 20 * 0.02);
            jittery.run(jittery.ask(agents.get(1), "k", 1).retryAfterMillis() / 1e3);

            assertThat(jittery.ask(agents.get(1), "k", 1).reason())
                    .as("seed %d", seed)
                    .isEqualTo(Reason.OK);
        }
    }

    @Test
    void busyRegionGetsTheRateThroughAShiftAFailoverAndAPartition() {
        rig.apply(PAID);
        List<SimulatedAgent> agents = rig.threeRegions();
        offer(agents.get(0), 10);
        assertThat(offer(agents.get(0), 10)).as("one busy region").isGreaterThanOrEqualTo(0.99);

        offer(agents.get(1), 1);
        assertThat(offer(agents.get(1), 5)).as("after a shift").isGreaterThanOrEqualTo(0.99);

        rig.cluster.coordinators.killLeader(Duration.ofSeconds(2));
        assertThat(offer(agents.get(1), 5)).as("through a failover").isGreaterThanOrEqualTo(0.99);

        agents.get(1).partition();
        offer(agents.get(1), 10);
        assertThat(offer(agents.get(1), 0.1)).as("cut off and expired").isZero();
        offer(agents.get(2), 1);
        assertThat(offer(agents.get(2), 5)).as("the others").isGreaterThanOrEqualTo(0.99);

        agents.get(1).heal();
        offer(agents.get(1), 4);
        assertThat(offer(agents.get(1), 5)).as("healed").isGreaterThanOrEqualTo(0.99);
        rig.assertCeilingHeld(PAID);
    }

    @Test
    void millionKeysWithinTheirSlicesCauseNoLeaseMoveAndAreForgotten() {
        rig.apply(Rig.perMinute(5, 5));
        List<SimulatedAgent> agents = rig.threeRegions();
        Agent us = agents.get(0).agent();
        long moves = rig.cluster.coordinators.leaseMoves();

        Request request = new Request();
        assertThat(IntStream.range(0, 1_000_000).allMatch(i -> us.tryAcquire(request.tenant("k" + i), null)))
                .isTrue();
        assertThat(us.trackedKeys()).isEqualTo(1_000_000);
        rig.run(50);

        assertThat(rig.cluster.coordinators.leaseMoves()).isEqualTo(moves);
        assertThat(us.trackedKeys()).isZero();
    }

    @Test
    void keyThatTakesMuchOfItsSliceAtOnceAndThenLittleCausesNoLeaseMove() {
        rig.apply(PAID);
        SimulatedAgent us = rig.threeRegions().get(0);
        long moves = rig.cluster.coordinators.leaseMoves();
        assertThat(rig.tryAcquire(us, "k", 1_000)).isTrue();
        for (int i = 0; i < 200; i++) {
            rig.run(0.01);
            assertThat(rig.tryAcquire(us, "k", 1)).isTrue();
        }

        assertThat(rig.cluster.coordinators.leaseMoves()).isEqualTo(moves);
    }

    @Test
    void requestIsServedWhileThousandsOfNewOverridesAreStillBeingLeasedOut() {
        rig.apply(PAID);
        SimulatedAgent us = rig.threeRegions().get(0);
        rig.apply(IntStream.range(10_000, 30_000)
                .mapToObj(i -> Policy.of("o" + i, "tenant", PAID.sustainedRate(), 900).toBuilder()
                        .key(List.of("t" + i))
                        .replaces(List.of("p"))
                        .build())
                .toArray(Policy[]::new));
        rig.runUntil(() -> us.agent().policies() > 20_000);

        assertThat(rig.ask(us, "t29999", 900))
                .returns("o29999", Decision::policyId)
                .returns(true, Decision::allowed)
                .returns(true, Decision::waited);
    }

    @Test
    void idleAccountComesHomeAndIsDeleted() {
        rig.apply(PAID);
        List<SimulatedAgent> agents = rig.threeRegions();
        rig.spendAll(agents.get(0), "k");
        assertThat(rig.account("k").label()).isEqualTo("k");

        rig.run(30);

        assertThat(rig.cluster.coordinators.ledger().accountCount()).isZero();
        assertThat(agents)
                .allSatisfy(agent -> assertThat(agent.agent().accounts()).isZero());
        assertThat(agents)
                .allSatisfy(
                        agent -> assertThat(rig.peek(agent, "k").remaining()).isEqualTo(2_000));
    }

    @Test
    void crashCostsADailyQuotaAtMostATenth() {
        rig.apply(Rig.policy(1_000, Duration.ofDays(1), 1_000));
        List<SimulatedAgent> agents = rig.threeRegions();
        assertThat(rig.ask(agents.get(0), "k", 1).allowed()).isTrue();
        agents.get(0).crash();
        rig.run(11);

        assertThat(rig.spendAll(agents.get(1), "k")).isBetween(900L, 999L);
    }

    @Test
    void cleanShutdownReturnsLeasesAtOnceWithTheirTokens() {
        rig.apply(Rig.perMinute(600, 600));
        List<SimulatedAgent> agents = rig.threeRegions();
        assertThat(rig.ask(agents.get(0), "k", 300).allowed()).isTrue();

        agents.get(0).shutDown();
        rig.run(0.5);

        assertThat(rig.peek(agents.get(0), "k").reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(rig.cluster.coordinators.ledger().holderCount()).isEqualTo(2);
        assertThat(rig.peek(agents.get(1), "other").remaining()).isEqualTo(300);
        assertThat(rig.ask(agents.get(1), "k", 300).allowed()).isTrue();
    }

    @Test
    void outageLongerThanALeaseRefusesAndThenResumesWithBalancesKept() {
        rig.apply(PAID);
        SimulatedAgent us = rig.threeRegions().get(0);
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(60));
        rig.run(11);

        Decision refusal = rig.ask(us, "k", 1);
        assertThat(refusal.reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(refusal.retryAfterMillis()).isEqualTo(-1);
        assertThat(refusal.waited()).isFalse();
        assertThat(us.agent().isReady()).isFalse();
        rig.ready(us);
        assertThat(rig.peek(us, "k").remaining()).isEqualTo(2_000);
    }

    @Test
    void holderThatTheLedgerForgotJoinsAnewAndNeverSaysNoPolicy() {
        rig.apply(PAID);
        SimulatedAgent us = rig.join("us");
        us.partition();
        rig.run(40);
        assertThat(rig.cluster.coordinators.ledger().holderCount()).isZero();
        us.heal();

        rig.runUntil(() -> rig.peek(us, "k").reason() != Reason.NO_LEASE);

        assertThat(rig.peek(us, "k").reason()).isEqualTo(Reason.OK);
        assertThat(rig.ask(rig.ready(us), "k", 6_000).allowed()).isTrue();
    }

    @Test
    void waitEndsAtMaxWaitAndWaitersAreBounded() {
        rig.apply(PAID);
        SimulatedAgent us = rig.threeRegions().get(0);
        us.partition();
        List<Decision> answers = new ArrayList<>();
        for (int i = 0; i < Agent.Settings.DEFAULT_MAX_WAITERS + 5; i++) {
            rig.send(us, "k", 3_000, answers::add);
        }
        assertThat(answers).hasSize(5);
        rig.run(0.499);
        assertThat(answers).hasSize(5);
        rig.run(0.002);

        assertThat(answers)
                .hasSize(Agent.Settings.DEFAULT_MAX_WAITERS + 5)
                .allMatch(answer -> answer.reason() == Reason.NO_LEASE);
        assertThat(us.agent().waiters()).isZero();
    }

    @Test
    void callThatCannotWaitIsRefusedAndHasTheTokensFetchedForItsRetry() {
        rig.apply(Rig.perMinute(1, 1));
        SimulatedAgent us = rig.threeRegions().get(0);

        assertThat(rig.tryAcquire(us, "k", 1)).isFalse();
        rig.run(0.3);
        assertThat(rig.tryAcquire(us, "k", 1)).isTrue();
    }

    @Test
    void loweringTakesHoldAtOnceAndRaisingMintsNothing() {
        rig.apply(Rig.perMinute(600, 600));
        List<SimulatedAgent> agents = rig.threeRegions();
        rig.apply(Rig.perMinute(60, 60));
        rig.run(0.05);
        assertThat(agents)
                .allSatisfy(
                        agent -> assertThat(rig.peek(agent, "k").remaining()).isEqualTo(20));
        rig.run(1);
        assertThat(rig.ask(agents.get(0), "k", 50).allowed()).isTrue();

        rig.apply(Rig.perMinute(60, 6_000));
        rig.run(0.5);

        assertThat(rig.spendAll(agents.get(1), "k")).isBetween(10L, 12L);
    }

    @Test
    void deletedPolicyStopsApplyingAndStartsFullWhenCreatedAgain() {
        Policy policy = Rig.perMinute(60, 60);
        rig.apply(policy);
        SimulatedAgent us = rig.threeRegions().get(0);
        rig.spendAll(us, "k");

        rig.commit(new Move.DeletePolicy("p"));
        rig.run(0.5);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.NO_POLICY);
        assertThat(rig.cluster.coordinators.ledger().policyCount()).isZero();
        assertThat(us.agent().accounts()).isZero();

        rig.apply(policy);
        rig.run(0.05);
        assertThat(rig.spendAll(us, "k")).isEqualTo(60);
    }

    /** Offers three times the rate, and returns the admitted fraction of the rate. */
    private double offer(SimulatedAgent agent, double seconds) {
        int[] admitted = {0};
        for (int i = 0; i < seconds * 1_500; i++) {
            rig.send(agent, "k", 1, decision -> admitted[0] += decision.allowed() ? 1 : 0);
            rig.run(1 / 1_500.0);
        }
        return admitted[0] / (seconds * 500);
    }
}
