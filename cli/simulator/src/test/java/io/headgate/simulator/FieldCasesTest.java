package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.agent.Agent;
import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Kinds of fault that users of other rate limiters have met. */
class FieldCasesTest {
    private final Rig rig = new Rig();

    @Test
    void balanceIsTheBurstAfterAnyIdleTime() {
        rig.apply(Rig.perSecond(1_000_000, 3_000_000));
        SimulatedAgent us = rig.join("us");
        assertThat(rig.drainQuietly(us, "k")).isEqualTo(3_000_000);

        rig.cluster.timeline.runFor(Duration.ofHours(12));
        assertThat(rig.drainQuietly(us, "k")).isEqualTo(3_000_000);

        Duration tenYears = Duration.ofDays(3_653);
        rig.cluster.coordinators.killLeader(tenYears);
        us.pause(tenYears);
        rig.cluster.timeline.runFor(tenYears);
        assertThat(rig.drainQuietly(rig.ready(us), "k")).isEqualTo(3_000_000);
        rig.run(10);
        assertThat(rig.drainQuietly(us, "k")).isEqualTo(3_000_000);
    }

    @Test
    void fullKeyTableDoesNotTurnLimitingOff() {
        rig.apply(Rig.perMinute(60, 60));
        SimulatedAgent us = rig.ready(rig.cluster.startAgent("us", 1_000));
        assertThat(rig.spendAll(us, "a")).isEqualTo(60);
        us.partition();

        for (int key = 0; key < 10_000; key++) {
            assertThat(rig.tryAcquire(us, "k" + key, 1)).isTrue();
        }

        assertThat(rig.ask(us, "a", 1).reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(us.agent().trackedKeys()).isLessThanOrEqualTo(1_000);
        assertThatThrownBy(() -> new Agent.Settings("us", "", 0, 1)).hasMessageContaining("cap on tracked keys");
    }

    @Test
    void secondLimitOnAKeyTakesOverAndIsNamedWithItsReset() {
        rig.apply(Rig.perSecond(10, 10), Policy.of("daily", "tenant", new Rate(250, Duration.ofDays(1)), 250));
        SimulatedAgent us = rig.threeRegions().get(0);
        List<Decision> answers = new ArrayList<>();

        for (int i = 0; i < 600; i++) {
            rig.send(us, "k", 1, answers::add);
            rig.run(0.05);
        }

        assertThat(answers.subList(0, 200)).filteredOn(Decision::allowed).hasSizeBetween(100, 110);
        assertThat(answers).filteredOn(Decision::allowed).hasSize(250);
        assertThat(answers.subList(540, 600)).allSatisfy(refusal -> {
            assertThat(refusal.policyId()).isEqualTo("daily");
            assertThat(refusal.reason()).isEqualTo(Reason.RATE_EXCEEDED);
            assertThat(refusal.retryAfterMillis()).isBetween(310_000L, 325_000L);
        });
    }

    @Test
    void checkingSpendsNothing() {
        rig.apply(Rig.perMinute(5, 5));
        SimulatedAgent us = rig.threeRegions().get(0);
        assertThat(rig.ask(us, "k", 2).allowed()).isTrue();

        for (int i = 0; i < 100; i++) {
            assertThat(rig.ask(us, "k", 0).remaining()).isEqualTo(3);
        }

        assertThat(rig.spendAll(us, "k")).isEqualTo(3);
    }

    @Test
    void costAboveTheBurstIsRefusedWithNoRetryTime() {
        rig.apply(Rig.perSecond(10, 100));
        SimulatedAgent us = rig.threeRegions().get(0);

        for (long cost : new long[] {101, Long.MAX_VALUE}) {
            Decision refusal = rig.ask(us, "k", cost);
            assertThat(refusal.reason()).isEqualTo(Reason.COST_EXCEEDS_BURST);
            assertThat(refusal.retryAfterMillis()).isEqualTo(-1);
        }
        assertThat(rig.ask(us, "k", 100).allowed()).isTrue();
    }
}
