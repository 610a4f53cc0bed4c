package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.Units;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a holder admits once its leases have lapsed, under {@code on_disconnect: emergency} and {@code local}. */
class DisconnectTest {
    private static final Duration WINDOW = Duration.ofSeconds(60);
    private static final Policy EMERGENCY = withMode(Rig.perSecond(10, 60), new OnDisconnect.Emergency(100, WINDOW));
    private static final Policy LOCAL =
            withMode(Rig.perSecond(100, 600), new OnDisconnect.Local(new Rate(2, Duration.ofSeconds(1)), 5, WINDOW));

    private final Rig rig = new Rig();

    @Test
    void newPolicyHasAReserveForEachKeyAndRegionAndItsDecisionsAreMarkedAndCounted() {
        rig.apply(EMERGENCY);
        List<SimulatedAgent> agents = rig.threeRegions();
        rig.spendAll(agents.get(0), "busy");
        agents.forEach(SimulatedAgent::partition);
        rig.drainFor(11, "busy", agents.toArray(SimulatedAgent[]::new));

        for (SimulatedAgent agent : agents) {
            assertThat(spend(agent, "quiet", Reason.EMERGENCY)).isEqualTo(100);
            spend(agent, "busy", Reason.EMERGENCY);
            assertThat(agent.agent().decisions(Reason.EMERGENCY)).isGreaterThan(100);
            assertThat(agent.agent().isReady()).isTrue();
        }
        assertThat(rig.emergencyCost("busy")).isEqualTo(300);
        rig.run(30);
        Decision refusal = rig.ask(agents.get(0), "quiet", 1);
        assertThat(refusal.reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(refusal.retryAfterMillis()).isEqualTo(-1);
    }

    @Test
    void noRequestFindsNeitherALeaseNorTheReserve() {
        rig.apply(EMERGENCY);
        SimulatedAgent us = rig.join("us");
        us.partition();
        for (int tick = 0; tick < 12_000; tick++) {
            assertThat(rig.ask(us, "k" + tick, 1).allowed()).isTrue();
            rig.run(0.001);
        }
    }

    @Test
    void agentsOfOneRegionSplitItsReserveInWholeTokens() {
        rig.apply(EMERGENCY);
        List<SimulatedAgent> agents = List.of(rig.join("us"), rig.join("us"), rig.join("us"));
        agents.forEach(this::cutOff);

        assertThat(agents.stream().map(agent -> spend(agent, "k", Reason.EMERGENCY)))
                .containsExactly(34L, 33L, 33L);
    }

    @Test
    void largestReserveFitsBesideTheLargestBurst() {
        long most = Units.MAX_BURST_TOKENS;
        rig.apply(withMode(Rig.perSecond(Units.MAX_TOKENS_PER_SECOND, most), new OnDisconnect.Emergency(most, WINDOW)));
        SimulatedAgent us = rig.join("us");
        assertThat(rig.ask(us, "k", most).reason()).isEqualTo(Reason.OK);
        rig.join("us").shutDown();
        rig.run(1);
        cutOff(us);

        assertThat(rig.ask(us, "k", most / 2).reason()).isEqualTo(Reason.EMERGENCY);
    }

    @Test
    void reserveEndsWithItsWindow() {
        rig.apply(EMERGENCY);
        SimulatedAgent us = rig.join("us");
        cutOff(us);
        rig.run(57);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.EMERGENCY);
        rig.run(2);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(us.agent().isReady()).isFalse();
    }

    @Test
    void spentReserveIsRearmedOnlyByAllowanceThatTheKeyLeftUnused() {
        rig.apply(EMERGENCY);
        SimulatedAgent us = rig.join("us");
        cutOff(us);
        assertThat(spend(us, "busy", Reason.EMERGENCY) + spend(us, "idle", Reason.EMERGENCY))
                .isEqualTo(200);
        us.heal();
        assertThat(rig.drainFor(60, "busy", us)).isGreaterThan(550);
        us.partition();
        rig.drainFor(11, "busy", us);

        assertThat(rig.emergencyCost("busy")).isEqualTo(100);
        assertThat(spend(us, "idle", Reason.EMERGENCY)).isEqualTo(100);
    }

    @Test
    void reserveOfALimitTooSmallForSlicesIsRearmedToo() {
        rig.apply(withMode(Rig.perMinute(12, 2), new OnDisconnect.Emergency(3, WINDOW)));
        SimulatedAgent us = rig.threeRegions().get(0);
        cutOff(us);
        assertThat(spend(us, "k", Reason.EMERGENCY)).isEqualTo(3);
        us.heal();
        rig.run(70);
        cutOff(us);

        assertThat(spend(us, "k", Reason.EMERGENCY)).isEqualTo(3);
    }

    @Test
    void flappingAndRestartingNeverMultiplyTheReserve() {
        rig.apply(withMode(Rig.perMinute(1, 1), new OnDisconnect.Emergency(100, Duration.ofSeconds(5))));
        SimulatedAgent us = rig.join("us");
        for (int round = 0; round < 6; round++) {
            cutOff(us);
            spend(us, "k", Reason.EMERGENCY);
            us.heal();
            if (round % 2 == 1) {
                us.crash();
                us = rig.join("us");
            }
            rig.run(6);
        }

        assertThat(rig.emergencyCost("k"))
                .as("the reserve, and two minutes of allowance")
                .isBetween(100L, 103L);
    }

    @Test
    void cleanRestartKeepsTheReserveArmed() {
        rig.apply(withMode(Rig.perMinute(1, 1), new OnDisconnect.Emergency(100, WINDOW)));
        rig.join("us").shutDown();
        SimulatedAgent us = rig.join("us");
        cutOff(us);

        assertThat(spend(us, "k", Reason.EMERGENCY)).isEqualTo(100);
    }

    @Test
    void trap15CutOffHoldersReserveIsNotRearmedElsewhereWithinItsWindow() {
        rig.apply(EMERGENCY);
        SimulatedAgent first = rig.join("us");
        cutOff(first);
        SimulatedAgent second = rig.join("us");
        rig.run(30);
        cutOff(second);

        assertThat(spend(first, "k", Reason.EMERGENCY) + spend(second, "k", Reason.EMERGENCY))
                .isEqualTo(100);
        second.heal();
        rig.run(45);
        cutOff(second);
        assertThat(spend(second, "k", Reason.EMERGENCY)).as("after the window").isEqualTo(100);
    }

    @Test
    void trap15SpentReserveFollowsTheKeyThroughForkAndDeletion() {
        rig.apply(withMode(Rig.perMinute(6, 2), new OnDisconnect.Emergency(100, WINDOW)));
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        cutOff(us);
        assertThat(spend(us, "k", Reason.EMERGENCY)).isEqualTo(100);
        us.heal();
        rig.run(30);
        assertThat(rig.ask(eu, "k", 2).allowed()).isTrue();
        assertThat(us.agent().accounts()).isOne();
        rig.runUntil(() -> us.agent().accounts() == 0);
        cutOff(us);

        assertThat(spend(us, "k", Reason.EMERGENCY)).isLessThan(5);
    }

    @Test
    void trap15SpentReserveFollowsTheKeyThroughEviction() {
        rig.apply(EMERGENCY);
        SimulatedAgent us = rig.ready(rig.cluster.startAgent("us", 4));
        cutOff(us);
        for (int key = 0; key < 40; key++) {
            spend(us, "k" + key % 20, Reason.EMERGENCY);
        }

        assertThat(rig.emergencyCost("k0")).isEqualTo(100);
    }

    @Test
    void refillWhileAProcessIsPausedPastItsLeaseArmsNothing() {
        rig.apply(withMode(Rig.perSecond(10, 10), new OnDisconnect.Emergency(1_000, WINDOW)));
        SimulatedAgent us = rig.join("us");
        cutOff(us);
        spend(us, "k", Reason.EMERGENCY);
        us.heal();
        rig.runUntil(() -> rig.peek(us, "k").reason() == Reason.OK);
        us.partition();
        us.pause(Duration.ofSeconds(50));
        rig.run(50.001);

        assertThat(spend(us, "k", Reason.EMERGENCY)).as("ten seconds of lease").isLessThanOrEqualTo(100);
    }

    @Test
    void policyThatTurnsToEmergencyArmsItsReserveOnlyTheFirstTime() {
        Policy deny = Rig.perMinute(1, 1);
        Policy emergency = withMode(deny, new OnDisconnect.Emergency(100, WINDOW));
        rig.apply(deny);
        SimulatedAgent us = rig.join("us");
        for (int round = 0; round < 2; round++) {
            rig.apply(emergency);
            rig.run(1);
            cutOff(us);
            spend(us, "k", Reason.EMERGENCY);
            us.heal();
            rig.run(4);
            rig.apply(deny);
            rig.run(1);
        }

        assertThat(rig.emergencyCost("k")).isBetween(100L, 101L);
    }

    @Test
    void localLimitHoldsForEachAgentAndKeyForTheStatedTime() {
        rig.apply(LOCAL);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        rig.spendAll(us, "account");
        cutOff(us);
        assertThat(rig.ask(eu, "k", 1).reason()).isEqualTo(Reason.OK);

        assertThat(spend(us, "k", Reason.DEGRADED)).isEqualTo(5);
        assertThat(spend(us, "account", Reason.DEGRADED)).isEqualTo(5);
        Decision refusal = rig.ask(us, "k", 1);
        assertThat(refusal.reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(refusal.retryAfterMillis()).isBetween(500L, 502L);
        assertThat(rig.ask(us, "k", 6).reason()).isEqualTo(Reason.NO_LEASE);
        long admitted = 0;
        for (int second = 0; second < 100; second++) {
            rig.run(1);
            admitted += spend(us, "k", Reason.DEGRADED);
        }
        assertThat(admitted).isBetween(112L, 118L);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.NO_LEASE);

        us.heal();
        rig.run(10);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.OK);
    }

    @Test
    void policyThatDeniesKeepsARequestFromSpendingAnothersReserve() {
        rig.apply(EMERGENCY, Policy.of("user", "user", new Rate(10, Duration.ofSeconds(1)), 60));
        SimulatedAgent us = rig.join("us");
        cutOff(us);

        assertThat(rig.ask(us, new Request().tenant("k").user("u")).reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(spend(us, "k", Reason.EMERGENCY)).isEqualTo(100);
    }

    private static Policy withMode(Policy policy, OnDisconnect mode) {
        return policy.toBuilder().onDisconnect(mode).build();
    }

    private void cutOff(SimulatedAgent agent) {
        agent.partition();
        rig.run(11);
    }

    /** Spends token by token, at one instant, for as long as the reason is that one. */
    private long spend(SimulatedAgent agent, String tenant, Reason reason) {
        long admitted = 0;
        while (rig.ask(agent, tenant, 1).reason() == reason) {
            admitted++;
        }
        return admitted;
    }
}
