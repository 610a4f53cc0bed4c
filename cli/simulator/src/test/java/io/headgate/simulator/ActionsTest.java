package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Agent;
import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import io.headgate.model.stream.ShadowTally;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Shadow policies, rollouts, exemptions, blocks, and policies that have gone stale. */
class ActionsTest {
    private static final Policy LIMIT = Rig.perMinute(5, 5);
    private static final Policy SHADOW = LIMIT.toBuilder().action(Action.SHADOW).build();

    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.001, 0.03, 0.3})
    void shadowPassesAllAtOnceAndCountsAndMarksExactlyTheWouldBeDenials(double gapSeconds) {
        rig.apply(SHADOW);
        SimulatedAgent us = rig.threeRegions().get(0);
        List<Decision> answers = new ArrayList<>();
        for (int i = 1; i <= 20; i++) {
            rig.send(us, "k", 1, answers::add);
            assertThat(answers).as("no request waits").hasSize(i);
            rig.run(gapSeconds);
        }
        rig.run(2);

        assertThat(answers)
                .allMatch(Decision::allowed)
                .filteredOn(answer -> "p".equals(answer.shadowDeniedBy()))
                .hasSize(15);
        assertThat(us.agent().shadowDenials()).isEqualTo(15);
        assertThat(rig.cluster.coordinators.shadowTally("p", 1))
                .isEqualTo(new ShadowTally("p", 1, 20, 15, 15, 0, List.of(new ShadowTally.KeyCount("k", 15))));
    }

    @Test
    void shadowBesideTheEnforcedPolicyReplacesNothingAndIsComparedWithIt() {
        Policy candidate = Policy.of("candidate", "tenant", new Rate(8, Duration.ofMinutes(1)), 8).toBuilder()
                .action(Action.SHADOW)
                .replaces(List.of("p"))
                .build();
        rig.apply(LIMIT, candidate);
        List<SimulatedAgent> agents = rig.threeRegions();
        long admitted = 0;
        for (int i = 0; i < 12; i++) {
            admitted += rig.ask(agents.get(i % 3), "k", 1).allowed() ? 1 : 0;
            rig.run(0.3);
        }
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(1));
        rig.run(4);

        assertThat(admitted).isEqualTo(5);
        assertThat(rig.cluster.coordinators.shadowTally("candidate", 1))
                .isEqualTo(new ShadowTally("candidate", 1, 12, 4, 0, 3, List.of(new ShadowTally.KeyCount("k", 4))));
    }

    @Test
    void shadowFindsTheMostAffectedKeyAmongMoreThanItCanKeep() {
        rig.apply(SHADOW);
        SimulatedAgent us = rig.join("us");
        for (int i = 0; i < 20_000; i++) {
            rig.tryAcquire(us, i % 10 == 0 ? "heavy" : "k" + i, 6);
        }
        rig.run(2);

        ShadowTally tally = rig.cluster.coordinators.shadowTally("p", 1);
        assertThat(tally.wouldDeny()).isEqualTo(20_000);
        assertThat(tally.keys())
                .hasSizeLessThanOrEqualTo(ShadowTally.MAX_KEYS)
                .first()
                .isEqualTo(new ShadowTally.KeyCount("heavy", 2_000));
    }

    @Test
    void shadowRefusesNothingWhenCutOffAndKeepsEachKeysUsageWhenEnforced() {
        rig.apply(SHADOW);
        SimulatedAgent us = rig.join("us");
        assertThat(rig.ask(us, "k", 5).allowed()).isTrue();
        rig.apply(LIMIT);
        rig.run(1);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.RATE_EXCEEDED);

        rig.apply(SHADOW);
        rig.run(1);
        us.partition();
        rig.run(20);
        assertThat(rig.ask(us, "k", 1).allowed()).isTrue();
        assertThat(us.agent().isReady()).isTrue();
    }

    @Test
    void rolloutByPercentIsTheSameInEveryRegionAndOnlyGrows() {
        List<SimulatedAgent> agents = rig.threeRegions();
        Set<Integer> before = Set.of();
        for (int percent : List.of(0, 10, 50, 100)) {
            rig.apply(LIMIT.toBuilder()
                    .rollout(new Rollout(List.of(), percent * 100))
                    .build());
            rig.run(1);
            Set<Integer> limited = limitedKeys(agents.get(0));

            assertThat(limited).containsAll(before).isEqualTo(limitedKeys(agents.get(1)));
            assertThat(limited.size()).isCloseTo(percent * 20, Percentage.withPercentage(15));
            before = limited;
        }
    }

    @Test
    void rolloutByRegionLeavesTheReplacedPolicyElsewhereAndLeasesNothingThere() {
        Policy old = Policy.of("old", "tenant", new Rate(60, Duration.ofMinutes(1)), 60);
        Policy next = Rig.perMinute(6, 6).toBuilder().replaces(List.of("old")).build();
        rig.apply(old, next);
        List<SimulatedAgent> agents = rig.threeRegions();
        rig.apply(next.toBuilder()
                .rollout(new Rollout(List.of("eu"), Rollout.WHOLE))
                .build());
        rig.run(1);

        assertThat(rig.peek(agents.get(0), "k").policyId()).isEqualTo("old");
        assertThat(rig.peek(agents.get(1), "k").policyId()).isEqualTo("p");
        assertThat(Rig.burstOf(rig.template(), "eu")).isEqualTo(6);
    }

    @Test
    void exemptRequestIsChargedToNothingAndABlockBeatsIt() {
        rig.apply(
                LIMIT,
                forKey("trusted", "credential", "good", Action.EXEMPT),
                forKey("banned", "user", "mallory", Action.BLOCK));
        SimulatedAgent us = rig.join("us");
        Request trusted = new Request().tenant("k").credential("good").cost(1_000);

        assertThat(rig.ask(us, trusted))
                .returns(Reason.EXEMPT, Decision::reason)
                .returns(true, Decision::allowed);
        assertThat(rig.ask(us, trusted.user("mallory")))
                .returns(Reason.BLOCKED, Decision::reason)
                .returns("banned", Decision::policyId);
        assertThat(rig.spendAll(us, "k")).as("the tenant is left alone").isEqualTo(5);
    }

    @Test
    void exemptionThatNamesPoliciesExemptsOnlyFromThose() {
        Policy flood = Policy.of("flood", "ip", new Rate(1, Duration.ofMinutes(1)), 1);
        rig.apply(
                LIMIT,
                flood,
                forKey("trusted", "tenant", "k", Action.EXEMPT).toBuilder()
                        .replaces(List.of("p"))
                        .build());
        SimulatedAgent us = rig.join("us");

        assertThat(rig.ask(us, "k", 100).reason()).isEqualTo(Reason.EXEMPT);
        assertThat(rig.ask(us, new Request().tenant("k").ip("192.0.2.1").cost(100))
                        .policyId())
                .isEqualTo("flood");
    }

    @Test
    void blockExpiresEvenAtAnAgentThatIsCutOff() {
        rig.apply(Policy.of("range", "global", Action.BLOCK).toBuilder()
                .match(Map.of("ip", List.of("192.0.2.0/24")))
                .expiresAtMillis(60_000)
                .build());
        SimulatedAgent us = rig.join("us");
        us.partition();
        Request request = new Request().ip("192.0.2.7");
        rig.run(55);

        assertThat(rig.ask(us, request).reason()).isEqualTo(Reason.BLOCKED);
        assertThat(rig.ask(us, new Request().ip("192.0.3.7")).reason()).isEqualTo(Reason.NO_POLICY);
        rig.run(5);
        assertThat(rig.ask(us, request).reason()).isEqualTo(Reason.NO_POLICY);
    }

    @Test
    void limitThatWasABlockForAWhileStartsFull() {
        rig.apply(LIMIT);
        SimulatedAgent us = rig.threeRegions().get(0);
        rig.apply(Policy.of("p", "tenant", Action.BLOCK));
        rig.run(1);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.BLOCKED);
        rig.apply(LIMIT);
        rig.run(1);

        assertThat(rig.spendAll(us, "k")).isEqualTo(5);
    }

    @Test
    void agentKeepsItsPoliciesForTheStatedAgeAndThenRefusesEverything() {
        rig.apply(forKey("trusted", "tenant", "k", Action.EXEMPT), forKey("banned", "tenant", "bad", Action.BLOCK));
        SimulatedAgent us = rig.join("us");
        us.partition();
        rig.run((double) Agent.Settings.DEFAULT_MAX_POLICY_AGE.toSeconds() - 2);
        assertThat(rig.ask(us, "k", 1).reason()).isEqualTo(Reason.EXEMPT);
        assertThat(us.agent().isReady()).isTrue();
        rig.run(3);

        assertThat(Duration.ofNanos(us.agent().policyAgeNanos()).toHours()).isEqualTo(24);
        assertThat(Stream.of("k", "other", "bad")
                        .map(tenant -> rig.ask(us, tenant, 1).reason()))
                .containsExactly(Reason.STALE_POLICY, Reason.STALE_POLICY, Reason.BLOCKED);
        assertThat(us.agent().isReady()).isFalse();
        us.heal();
        assertThat(rig.ask(rig.ready(us), "k", 1).reason()).isEqualTo(Reason.EXEMPT);
    }

    private static Policy forKey(String id, String scope, String key, Action action) {
        return Policy.of(id, scope, action).toBuilder().key(List.of(key)).build();
    }

    private Set<Integer> limitedKeys(SimulatedAgent agent) {
        return IntStream.range(0, 2_000)
                .filter(key -> rig.peek(agent, "k" + key).reason() == Reason.OK)
                .boxed()
                .collect(Collectors.toSet());
    }
}
