package io.headgate.simulator.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    private static final long SECOND = 1_000_000_000;
    private static final Policy API = Policy.of("api", "tenant", new Rate(30, Duration.ofSeconds(1)), 60);
    private static final Map<String, String> ACME = Map.of("tenant", "acme");

    private final List<Answer> answers = new ArrayList<>();

    private static Traffic traffic(long count, LongFunction<Arrival> arrival) {
        return Traffic.of(LongStream.range(0, count).mapToObj(arrival).toList());
    }

    private static Traffic steady(String region, long perSecond, long seconds) {
        return traffic(perSecond * seconds + 1, i -> new Arrival(i, i * SECOND / perSecond, region, 1, ACME));
    }

    private static Setup with(String... faults) {
        return Setup.usual(1).withFaults(Stream.of(faults).map(Fault::parse).toList());
    }

    private Result run(Traffic traffic, Setup setup, Policy... policies) {
        answers.clear();
        return new Simulation(List.of(policies), traffic, setup)
                .onAnswer(answers::add)
                .run();
    }

    private Stream<Reason> reasons(double fromSeconds, double toSeconds) {
        return answers.stream()
                .filter(answer -> answer.arrival().nanos() >= fromSeconds * SECOND
                        && answer.arrival().nanos() < toSeconds * SECOND)
                .map(answer -> answer.decision().reason());
    }

    @Test
    void regionThatIsCutOffSpendsItsReserveWithinTheStatedBound() {
        Result result = run(
                steady("eu", 100, 40),
                with("partition:eu@10s"),
                API.toBuilder()
                        .onDisconnect(new OnDisconnect.Emergency(500, Duration.ofMinutes(1)))
                        .build());

        assertThat(result.reasons()).containsEntry(Reason.EMERGENCY, 500L);
        assertThat(result.score(Contender.HEADGATE).maxOvershoot()).isPositive();
        assertThat(result.boundHolds()).isTrue();
    }

    @Test
    void idealLimiterFollowsBlocksAndRolloutsAsAgentsDo() {
        Traffic traffic = traffic(2_000, i -> new Arrival(i, i * SECOND / 10, null, 61, Map.of("tenant", "t" + i)));
        Policy block = Policy.of("b", "tenant", Action.BLOCK).toBuilder()
                .match(Map.of("tenant", List.of("t1*")))
                .build();
        Result result = run(
                traffic,
                with(),
                block,
                API.toBuilder().rollout(new Rollout(List.of("eu", "us"), 5_000)).build());

        assertThat(result.reasons())
                .containsEntry(Reason.BLOCKED, 1_111L)
                .containsKeys(Reason.NO_POLICY, Reason.COST_EXCEEDS_BURST);
        assertThat(answers)
                .allMatch(answer -> answer.idealAllowed() == answer.decision().allowed());
    }

    @Test
    void oneHotRegionGetsTheWholeLimitWhereAStaticSplitGivesItAThird() {
        Result result = run(steady("eu", 100, 30), with(), API);

        assertThat(result.total().requests()).isEqualTo(3_001);
        assertThat(result.score(Contender.IDEAL).admittedCost()).isEqualTo(60 + 30 * 30);
        assertThat(result.score(Contender.STATIC_SPLIT).admittedCost()).isEqualTo(20 + 10 * 30);
        assertThat(result.score(Contender.HEADGATE).accuracy()).isBetween(0.95, 1.01);
        assertThat(result.score(Contender.HEADGATE).maxOvershoot()).isZero();
        assertThat(result.ledgerMoves()).isPositive();
        assertThat(result.keys()).singleElement().satisfies(key -> {
            assertThat(key.key()).hasToString("acme");
            assertThat(key.refused()).isEqualTo(result.total().refused());
            assertThat(key.idealRefused()).isEqualTo(3_001 - 960);
        });
    }

    @Test
    void aFullCopyInEachRegionOvershootsByTwoLimits() {
        Traffic everywhere = traffic(
                3 * 1_001, i -> new Arrival(i, i / 3 * SECOND / 100, Regions.USUAL.get((int) (i % 3)), 1, ACME));

        Result.Score copies = run(everywhere, with(), API).score(Contender.FULL_COPY);

        assertThat(copies.admittedCost()).isEqualTo(3 * (60 + 30 * 10));
        assertThat(copies.maxOvershoot()).isEqualTo(2.0 * (60 + 30 * 10));
    }

    @Test
    void theIdealLimiterChargesAllPoliciesOrNone() {
        Policy tenant = Policy.of("tenant", "tenant", new Rate(1, Duration.ofHours(1)), 5);
        Policy user = Policy.of("user", "user", new Rate(1, Duration.ofHours(1)), 2);
        Traffic traffic =
                traffic(30, i -> new Arrival(i, i * SECOND, "us", 1, Map.of("tenant", "acme", "user", "u" + i / 10)));

        run(traffic, with(), tenant, user);

        assertThat(answers.stream()
                        .filter(Answer::idealAllowed)
                        .map(answer -> answer.arrival().index()))
                .containsExactlyInAnyOrder(0L, 1L, 10L, 11L, 20L);
    }

    @ParameterizedTest
    @CsvSource({"GLOBAL, 1", "REGIONAL, 3", "AGENT, 6"})
    void theIdealBucketAndTheCeilingFollowTheEnforcement(Enforcement enforcement, int allowances) {
        Policy policy = Policy.of("p", "tenant", new Rate(1, Duration.ofHours(1)), 12).toBuilder()
                .enforcement(enforcement)
                .build();

        Result result = run(steady(null, 100, 10), with().withAgentsPerRegion(2), policy);

        assertThat(result.total().idealAdmittedCost()).isEqualTo(12L * allowances);
        assertThat(result.keys()).hasSize(allowances);
        assertThat(result.boundHolds()).isTrue();
    }

    @Test
    void aPartitionRefusesFromTheLapseOfTheLeaseUntilItHeals() {
        Result result = run(steady("eu", 5, 80), with("partition:eu@10s+30s", "partition:eu@15s+5s"), API);

        assertThat(reasons(0, 15)).containsOnly(Reason.OK);
        assertThat(reasons(21, 40)).containsOnly(Reason.NO_LEASE);
        assertThat(reasons(50, 81)).containsOnly(Reason.OK);
        assertThat(result.faults().get(0).lostCost()).isEqualTo(result.total().refused());
        assertThat(result.boundHolds()).isTrue();
    }

    @Test
    void aShortElectionCostsNothingAndALongOneLetsTheLeasesLapse() {
        assertThat(run(steady("us", 5, 40), with("kill-leader@10s"), API)
                        .total()
                        .refused())
                .isZero();

        run(steady("us", 5, 60), with("kill-leader@10s+30s", "kill-leader@12s"), API);

        assertThat(reasons(21, 40)).containsOnly(Reason.NO_LEASE);
        assertThat(reasons(50, 61)).containsOnly(Reason.OK);
    }

    @Test
    void aCrashAnswersItsWaitersAndTheRegionComesBack() {
        Traffic traffic = traffic(41, i -> new Arrival(i, i * SECOND, "eu", i == 5 ? 50 : 1, ACME));

        run(traffic, with("crash:eu@5010ms+3s"), API);

        assertThat(answers).hasSize(41);
        assertThat(answers.get(5).waitedNanos()).isEqualTo(SECOND / 100);
        assertThat(reasons(5, 8)).containsOnly(Reason.NOT_READY);
        assertThat(reasons(25, 41)).containsOnly(Reason.OK);
    }

    @Test
    void theLastRequestMayWaitPastTheEndOfTheTraffic() {
        Result result = run(traffic(1, i -> new Arrival(0, 0, "eu", 50, ACME)), with("crash:us@1h"), API);

        assertThat(result.total().admittedCost()).isEqualTo(50);
        assertThat(result.total().waitedFraction()).isEqualTo(1.0);
        assertThat(result.faults()).isEmpty();
    }

    @Test
    void yearsWithoutRequestsAreSkippedAndAFaultInThemStillHappens() {
        long year = Duration.ofDays(365).toNanos();
        Traffic traffic = traffic(4, i -> new Arrival(i, i * year, "eu", 60, ACME));

        run(traffic, with("partition:eu@500d+300d"), API);

        assertThat(answers)
                .extracting(answer -> answer.decision().reason())
                .containsExactly(Reason.OK, Reason.OK, Reason.NO_LEASE, Reason.OK);
        assertThat(answers).allMatch(answer -> answer.waitedNanos() >= 0 && answer.waitedNanos() < SECOND);
    }

    @Test
    void aSeedReplaysExactlyAndStickyClientsKeepTheirRegion() {
        Traffic traffic = traffic(2_000, i -> new Arrival(i, i * SECOND / 500, null, 1, Map.of("tenant", "t" + i % 9)));
        Function<Setup, List<String>> history = setup -> {
            run(traffic, setup, API);
            return answers.stream()
                    .map(answer -> answer.region() + answer.decidedNanos() + answer.decision())
                    .toList();
        };

        assertThat(history.apply(Setup.usual(7)))
                .isEqualTo(history.apply(Setup.usual(7)))
                .isNotEqualTo(history.apply(Setup.usual(8)));
        assertThat(clientsAndRegions()).isEqualTo(9 * 3);
        run(traffic, Setup.usual(7).withSticky("tenant"), API);
        assertThat(clientsAndRegions()).isEqualTo(9);
    }

    private long clientsAndRegions() {
        return answers.stream()
                .map(answer -> answer.arrival().attributes() + answer.region())
                .distinct()
                .count();
    }

    @Test
    void plotsFollowTheMostRefusedKeyAndItsShares() {
        Simulation simulation = new Simulation(List.of(API), steady("eu", 100, 30), with());
        List<Plot> plots = simulation.plots(3);

        Result result = simulation.run();

        assertThat(plots)
                .hasSize(2)
                .allSatisfy(plot -> assertThat(Math.round(Arrays.stream(plot.values(Plot.Series.ADMITTED, 1))
                                        .sum()
                                * plot.stepNanos()
                                / SECOND))
                        .isEqualTo(result.total().admittedCost()));
        Plot key = plots.get(1);
        assertThat(key.values(Plot.Series.LEASED_RATE, 1)[key.steps() - 1]).isBetween(27.0, 30.0);
        assertThat(key.values(Plot.Series.DEMAND, 0)).containsOnly(0);
    }

    @Test
    void idleKeysAreForgottenButRefusedOnesKeepTheirCounts() {
        Judge judge = new Judge(List.of(API), Setup.usual(1), 0, new KeyDigest(1, 2));
        Route route = new Route(0, 0, "us", "us-1");
        for (int i = 0; i < 2.5 * KeyBook.FORGET_ABOVE_KEYS; i++) {
            Arrival arrival = new Arrival(i, i * SECOND / 100, null, i == 0 ? 61 : 1, Map.of("tenant", "t" + i));
            judge.close(judge.open(arrival, arrival.fill(new Request()), route), new Decision(), arrival.nanos());
        }

        assertThat(judge.book.worstFirst().count()).isLessThan(KeyBook.FORGET_ABOVE_KEYS);
        assertThat(judge.book.isExact()).isFalse();
        assertThat(judge.refusedKeys())
                .singleElement()
                .matches(key -> key.key().values().equals(List.of("t0")));
    }

    @Test
    void aKeyIsPlottedWhereItWasRefusedMost() {
        long hour = 3_600 * SECOND;
        Traffic traffic = traffic(
                300, i -> new Arrival(i, i / 100 * hour + i % 100 * SECOND / 10, "eu", i / 100 == 1 ? 9 : 1, ACME));

        Plot plot = new Simulation(List.of(API), traffic, with()).plots(1).get(1);

        assertThat(plot.startNanos()).isEqualTo(hour);
        assertThat(plot.steps() * plot.stepNanos()).isEqualTo(10 * SECOND);
    }

    @Test
    void onlyAnOvershootBeyondThePolicysOwnBoundIsAViolation() {
        Rate slow = new Rate(1, Duration.ofSeconds(2));
        List<Policy> policies = Stream.of(
                        OnDisconnect.DENY,
                        new OnDisconnect.Emergency(10, Duration.ofMinutes(1)),
                        new OnDisconnect.Local(slow, 3, Duration.ofSeconds(10)))
                .map(mode -> API.toBuilder().onDisconnect(mode).build())
                .toList();
        Setup setup = with().withAgentsPerRegion(2);

        assertThat(policies.stream().map(policy -> overshot(policy, setup, 1).boundHolds()))
                .containsExactly(false, true, true);
        assertThat(policies.stream().map(policy -> overshot(policy, setup, 31).boundHolds()))
                .containsExactly(false, false, true);
        assertThat(overshot(policies.get(2), setup, 31))
                .extracting(Result.PolicyResult::maxOvershoot, Result.PolicyResult::allowedOvershoot)
                .containsExactly(31.0, 2 * 6 * (3 + 5.0));
    }

    /** Tells the judge, after two outages, that an agent admitted so many tokens more than the burst. */
    private Result.PolicyResult overshot(Policy policy, Setup setup, long tokens) {
        run(steady("us", 1, 0), setup, API);
        Decision admitted = answers.get(0).decision();
        Judge judge = new Judge(List.of(policy), Setup.usual(1), 0, new KeyDigest(1, 2));
        Arrival arrival = new Arrival(0, 0, null, policy.burstTokens() + tokens, ACME);
        judge.close(judge.open(arrival, arrival.fill(new Request()), new Route(0, 0, "us", "us-1")), admitted, 0);
        return judge.policyResults(setup, 2).get(0);
    }
}
