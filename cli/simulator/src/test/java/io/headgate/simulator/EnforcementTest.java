package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Reason;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Allowances for each region, and for each process. */
class EnforcementTest {
    private static final Policy REGIONAL =
            Rig.perMinute(60, 60).toBuilder().enforcement(Enforcement.REGIONAL).build();
    private static final Policy PER_AGENT =
            Rig.perMinute(6, 60).toBuilder().enforcement(Enforcement.AGENT).build();

    private final Rig rig = new Rig();

    @Test
    void eachRegionHasTheWholeLimitAndItsAgentsShareIt() {
        SimulatedAgent us = rig.join("us");
        rig.apply(REGIONAL);
        SimulatedAgent alsoUs = rig.join("us");
        SimulatedAgent eu = rig.join("eu");

        assertThat(rig.spendAll(us, "k")).isEqualTo(60);
        assertThat(rig.ask(alsoUs, "k", 5).reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(rig.spendAll(eu, "k")).isEqualTo(60);
        assertThat(eu.agent().waitedDecisions()).isZero();
        assertThat(eu.agent().accounts()).isZero();
    }

    @Test
    void limitForEachAgentNeedsNoLeaseAndKeepsItsUsageThroughAnOutage() {
        rig.apply(PER_AGENT);
        SimulatedAgent us = rig.join("us");
        assertThat(rig.spendAll(rig.join("us"), "k")).isEqualTo(60);
        us.partition();
        rig.run(40);

        assertThat(us.agent().isReady()).isTrue();
        assertThat(rig.spendAll(us, "k")).isEqualTo(60);
        assertThat(rig.ask(us, "k", 1).retryAfterMillis()).isBetween(10_000L, 10_020L);
        us.heal();
        rig.run(5);
        assertThat(rig.cluster.coordinators.ledger().holderCount())
                .as("it has joined anew")
                .isEqualTo(2);
        assertThat(rig.spendAll(us, "k")).isZero();
        assertThat(rig.cluster.coordinators.leaseMoves()).isZero();
    }

    @Test
    void limitForEachAgentIsTruncatedByALoweringAndGainsNothingByARaise() {
        rig.apply(PER_AGENT);
        SimulatedAgent us = rig.join("us");
        rig.apply(
                Rig.perMinute(6, 10).toBuilder().enforcement(Enforcement.AGENT).build());
        rig.apply(PER_AGENT);
        rig.run(1);

        assertThat(rig.spendAll(us, "k")).isEqualTo(10);
    }

    @Test
    void enforcementCannotChangeWhileOldLeasesLive() {
        rig.apply(Rig.perMinute(60, 60));
        rig.join("us").partition();
        Move change = new Move.ApplyPolicies(List.of(new PolicyVersion(REGIONAL, 0)));

        assertThat(rig.commit(change)).asString().contains("cannot change its enforcement");
        rig.commit(new Move.DeletePolicy("p"));
        assertThat(rig.commit(change)).asString().contains("still holds a lease");
        rig.run(11);
        assertThat(rig.commit(change)).isInstanceOf(Outcome.PoliciesApplied.class);
    }
}
