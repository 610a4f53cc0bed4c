package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.AccountId;
import io.headgate.model.Drift;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The ways in which a lease protocol overshoots or strands capacity, each scripted against the production code. */
class TrapsTest {
    private static final Policy POLICY = Rig.perSecond(10, 600);

    private final Rig rig = new Rig();

    @Test
    void trap01StandingReturnCarriesOnlyTokensThatEveryKeyStillHas() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        assertThat(rig.drainQuietly(us, "k")).isEqualTo(600);

        SimulatedAgent eu = rig.join("eu");

        assertThat(Rig.burstOf(rig.template(), "eu")).isEqualTo(300);
        assertThat(rig.drainQuietly(eu, "k")).isLessThan(10);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap01AgentsJoiningAnIdleClusterLoseNoTokens() {
        rig.apply(POLICY);
        List<SimulatedAgent> agents = rig.threeRegions();

        assertThat(agents)
                .allSatisfy(agent -> assertThat(rig.drainQuietly(agent, "k")).isEqualTo(200));
    }

    @Test
    void trap02ForkCrossingAStandingReturnNeitherDoublesNorStrandsIt() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        assertThat(rig.tryAcquire(us, "k", 150)).isTrue();
        us.up.hold();
        SimulatedAgent ap = rig.cluster.startAgent("ap");
        rig.runUntil(() -> rig.peek(us, "other").remaining() == 200);

        // The ledger forks while it still counts the larger standing lease.
        rig.commit(new Move.Fork(accountOf("k"), "k"));
        assertThat(Rig.burstOf(rig.account("k"), "us")).isEqualTo(300);
        us.up.heal();
        rig.run(0.5);

        assertThat(Rig.burstOf(rig.account("k"), "us")).isEqualTo(200);
        assertThat(rig.spendAll(ap, "k")).isBetween(450L, 470L);
        rig.drainFor(1, "k", us, eu, ap);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap03JoinerDoesNotServeAKeyWithAnAccountFromTheTemplate() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        rig.spendAll(us, "k");

        SimulatedAgent ap = rig.join("ap");

        assertThat(rig.peek(ap, "other").remaining()).isEqualTo(200);
        assertThat(Rig.burstOf(rig.account("k"), "eu")).isZero();
        assertThat(rig.drain(ap, "k") + rig.drain(eu, "k")).isZero();
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap04EvictedKeyDoesNotComeBackFull() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.ready(rig.cluster.startAgent("us", 8));

        for (int round = 0; round < 2; round++) {
            for (int key = 0; key < 50; key++) {
                rig.drainQuietly(us, "k" + key);
            }
        }

        assertThat(us.agent().evictions()).isPositive();
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap05LateTotalDoesNotFreePartOfARecreatedLease() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        List<Move> returns = new ArrayList<>();
        rig.cluster.coordinators.observe((move, outcome) -> {
            if (move instanceof Move.Return) {
                returns.add(move);
            }
        });
        assertThat(rig.ask(us, "k", 400).allowed()).isTrue();
        Move late = returns.get(0);
        rig.run(45);
        assertThat(rig.ask(eu, "k", 600).allowed()).isTrue();

        assertThat(rig.commit(late)).isInstanceOf(Outcome.Refused.class);

        assertThat(Rig.burstOf(rig.account("k"), "eu")).isEqualTo(600);
        rig.drainFor(3, "k", us, eu);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap06AccountIsNotDeletedOntoStandingLeasesThatAreStillLarge() {
        Policy high = Rig.withLease(Rig.perSecond(100, 600), Duration.ofMinutes(2));
        Policy low = Rig.withLease(Rig.perSecond(100, 60), Duration.ofMinutes(2));
        rig.apply(high);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        assertThat(rig.ask(us, "k", 400).allowed()).isTrue();
        rig.run(0.5);
        eu.partition();
        rig.apply(low);

        rig.run(30);
        assertThat(rig.account("k").id().isTemplate()).isFalse();
        assertThat(rig.account("k").pool().tokens()).isEqualTo(low.limit().burst());

        eu.heal();
        rig.run(30);
        assertThat(rig.account("k").id().isTemplate()).isTrue();
        assertThat(rig.drainQuietly(us, "k") + rig.drainQuietly(eu, "k")).isEqualTo(60);
    }

    @Test
    void trap07LostExpiryNoticeIsNotUndoneByTheNextAck() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.partition();
        rig.run(12);
        assertThat(Rig.burstOf(rig.template(), "us")).isEqualTo(600);
        // All that eu missed reaches it, except for the message with the expiry.
        eu.heal();
        eu.down.lose(message -> message instanceof LeaderMessage.Update update
                && update.events().stream().anyMatch(Event.Expired.class::isInstance));
        us.up.lose(message -> message instanceof AgentMessage.Report report
                && !report.returns().isEmpty());

        for (int tick = 0; tick < 500; tick++) {
            assertThat(rig.peek(eu, "k").reason()).isEqualTo(Reason.NO_LEASE);
            rig.run(0.01);
        }

        eu.heal();
        us.heal();
        rig.ready(eu);
        rig.drainFor(3, "k", us, eu);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap08ShorterLeaseDurationDoesNotFreeALeaseThatIsStillInUse() {
        rig.apply(Rig.withLease(POLICY, Duration.ofSeconds(30)));
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.partition();
        rig.apply(Rig.withLease(POLICY, Duration.ofSeconds(2)));

        rig.drainFor(25, "k", us, eu);
        assertThat(rig.peek(eu, "k").reason()).isEqualTo(Reason.OK);
        rig.drainFor(10, "k", us, eu);

        assertThat(Rig.burstOf(rig.account("k"), "us")).isEqualTo(600);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap09HolderThatCanSendButNotHearLosesItsLeases() {
        rig.apply(POLICY);
        rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.down.cut();

        rig.run(16);

        assertThat(Rig.burstOf(rig.template(), "eu")).isZero();
        assertThat(Rig.burstOf(rig.template(), "us")).isEqualTo(600);
    }

    @Test
    void trap10FastClockDoesNotRefillAboveTheRate() {
        Policy policy = Rig.perSecond(1_000, 100);
        rig.apply(policy);
        SimulatedAgent us = rig.join("us");
        us.setDrift(Drift.MAX_PPM);

        assertThat(rig.drainFor(60, "k", us)).isGreaterThan(59_900);

        rig.assertCeilingHeld(policy);
    }

    @Test
    void trap10SlowClockStopsBeforeAFastLedgerFreesItsLease() {
        rig.apply(Rig.withLease(POLICY, Duration.ofMinutes(3)));
        SimulatedAgent us = rig.join("us");
        us.setDrift(-Drift.MAX_PPM);
        rig.cluster.coordinators.setDrift(Drift.MAX_PPM);
        rig.run(2);
        us.partition();

        rig.runUntil(() -> rig.template().leases().isEmpty());

        assertThat(rig.peek(us, "k").reason()).isEqualTo(Reason.NO_LEASE);
    }

    @Test
    void trap10SuspendedHostDropsItsLeases() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.partition();
        eu.suspend(Duration.ofSeconds(90));
        rig.run(89.9);
        assertThat(rig.drainQuietly(us, "k")).isEqualTo(600);
        rig.run(0.101);

        assertThat(rig.drain(eu, "k")).isZero();
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap11RequestThatOnePolicyRefusesTakesNothingFromAnother() {
        rig.apply(POLICY, Policy.of("user", "user", new Rate(1, Duration.ofHours(1)), 1));
        List<SimulatedAgent> agents = rig.threeRegions();
        SimulatedAgent us = agents.get(0);
        List<Decision> answers = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            us.decide(new Request().tenant("k").user("u"), answers::add);
        }

        assertThat(us.agent().waiters()).isEqualTo(50);
        assertThat(rig.peek(us, "k").remaining()).as("while they wait").isEqualTo(200);
        rig.runUntil(() -> answers.size() == 50);
        assertThat(answers).filteredOn(Decision::allowed).hasSize(1);
        assertThat(rig.peek(us, "k").remaining()).isEqualTo(199);
    }

    @Test
    void trap12LoweringAndRaisingDoesNotShrinkACutOffHoldersLease() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.partition();
        rig.apply(Rig.perSecond(1, 60));
        rig.run(1);
        rig.apply(POLICY);

        assertThat(Rig.burstOf(rig.template(), "eu")).isEqualTo(300);
        rig.drainFor(15, "k", us, eu);
        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void trap13TokensInTransitDoNotSurviveALoweringAndARaise() {
        Policy high = Rig.perMinute(600, 600);
        rig.apply(high);
        SimulatedAgent us = rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.up.hold();
        assertThat(rig.tryAcquire(us, "k", 600)).isFalse();
        rig.runUntil(() -> rig.peek(eu, "k").remaining() == 0);

        rig.apply(Rig.perMinute(600, 60));
        rig.apply(high);
        eu.up.heal();
        rig.run(0.5);

        // The lowering left the key 60 tokens at most, and about a second has passed since.
        assertThat(rig.drainFor(0.5, "k", us, eu)).isBetween(30L, 75L);
    }

    @Test
    void validityCountsFromTheSendingOfTheHeartbeatNotFromItsAck() {
        rig.apply(POLICY);
        rig.join("us");
        SimulatedAgent eu = rig.join("eu");
        eu.down.hold();
        rig.run(1.5);
        eu.up.cut();
        rig.run(0.5);
        eu.down.heal();

        rig.runUntil(() -> Rig.burstOf(rig.template(), "eu") == 0);

        assertThat(rig.peek(eu, "k").reason()).isEqualTo(Reason.NO_LEASE);
    }

    @Test
    void leaseThatExpiredComesBackEmpty() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        us.partition();
        rig.drainFor(11, "k", us);
        us.heal();
        rig.ready(us);

        rig.drainFor(2, "k", us);

        rig.assertCeilingHeld(POLICY);
    }

    @Test
    void deposedLeaderIsDropped() {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        List<LeaderMessage> heard = new ArrayList<>();
        us.down.tap(heard::add);
        rig.run(1);
        LeaderMessage old = heard.get(0);
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(1));
        rig.run(2);

        us.agent().receive(new LeaderMessage.Dismissal(old.incarnation(), old.epoch(), old.nonce(), "stale"));

        assertThat(us.agent().epoch()).isGreaterThan(old.epoch());
        assertThat(rig.peek(us, "k").remaining()).isEqualTo(600);
    }

    private AccountId accountOf(String tenant) {
        return new AccountId(
                "p", rig.cluster.coordinators.ledger().digest().orElseThrow().of(tenant));
    }
}
