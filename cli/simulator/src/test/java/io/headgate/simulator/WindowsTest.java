package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.core.Inspector;
import io.headgate.model.Units;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Window;
import io.headgate.model.view.LedgerView;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fixed and sliding windows, with the production ledger and agents in three regions. */
class WindowsTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);

    private final Rig rig = new Rig();

    @Test
    void fixedWindowAdmitsTwiceItsLimitAcrossABoundaryAndASlidingOneDoesNot() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:50Z", fixed(MINUTE, 90));
        assertThat(spendEverywhere(agents, "k")).isEqualTo(90);
        runTo("2027-01-04T10:01:00Z");
        assertThat(spendEverywhere(agents, "k")).isEqualTo(90);

        rig.apply(Policy.of("s", "user", new Algorithm.SlidingWindow(MINUTE), 90));
        runTo("2027-01-04T10:01:50Z");
        Request user = new Request().user("u");
        assertThat(admittedOf(100, agents.get(0), user)).isEqualTo(90);
        runTo("2027-01-04T10:02:01Z");
        assertThat(admittedOf(100, agents.get(1), user)).isZero();
        runTo("2027-01-04T10:02:53Z");
        assertThat(admittedOf(100, agents.get(1), user)).isEqualTo(90);
    }

    @Test
    void calendarMonthEndsAtMidnightAndFebruaryHas28Days() {
        SimulatedAgent agent = start("2027-01-31T23:59:00Z", calendar(ChronoUnit.MONTHS, "UTC", 3))
                .get(0);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(3);

        runTo("2027-01-31T23:59:59Z");
        Decision refused = rig.ask(agent, "k", 1);
        runTo("2027-02-01T00:00:00Z");
        Decision admitted = rig.ask(agent, "k", 1);

        assertThat(refused.reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(refused.resetMillis()).isBetween(800L, 1_000L).isEqualTo(refused.retryAfterMillis());
        assertThat(admitted.allowed()).isTrue();
        assertThat(admitted.resetMillis()).isCloseTo(Duration.ofDays(28).toMillis(), Assertions.within(500L));
    }

    @Test
    void dayFollowsItsTimeZoneThroughAChangeOfTheClocks() {
        SimulatedAgent agent = start("2027-03-27T23:00:00Z", calendar(ChronoUnit.DAYS, "Europe/Berlin", 3))
                .get(0);

        assertThat(rig.ask(agent, "k", 1).resetMillis())
                .isCloseTo(Duration.ofHours(23).toMillis(), Assertions.within(500L));
    }

    @Test
    void twoLimitsOnOneKeyEndWithTheDailyOne() {
        Policy perSecond = Policy.of("second", "tenant", new Rate(10, Duration.ofSeconds(1)), 10);
        SimulatedAgent agent = start("2027-01-04T12:00:00Z", fixed(Duration.ofDays(1), 250), perSecond)
                .get(0);
        List<Decision> answers = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            rig.send(agent, "k", 1, answers::add);
            rig.run(0.05);
        }

        assertThat(answers.subList(200, 400)).filteredOn(Decision::allowed).hasSizeBetween(98, 102);
        assertThat(answers).filteredOn(Decision::allowed).hasSize(250);
        Decision last = answers.get(answers.size() - 1);
        assertThat(last.policyId()).isEqualTo("p");
        assertThat(last.retryAfterMillis())
                .isCloseTo(Duration.ofHours(12).minusSeconds(30).toMillis(), Assertions.within(500L));
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void editKeepsTheUsage(LongFunction<Policy> limitOf) {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", limitOf.apply(3));
        assertThat(rig.spendAll(agents.get(0), "k")).isEqualTo(3);

        change(limitOf.apply(10));
        assertThat(rig.spendAll(agents.get(1), "k")).isEqualTo(7);
        change(limitOf.apply(2));
        assertThat(spendEverywhere(agents, "k")).isZero();
        assertThat(rig.ask(agents.get(1), "k", 0).remaining()).isZero();
        change(limitOf.apply(11));
        assertThat(spendEverywhere(agents, "k")).isEqualTo(1);
        assertThat(Inspector.verify(rig.cluster.coordinators.ledger()).violations())
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("hourly")
    void loweringTakesAwayWhatOtherHoldersHaveNotSpent(LongFunction<Policy> limitOf) {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", limitOf.apply(1_000));
        rig.ask(agents.get(0), "k", 300);
        rig.ask(agents.get(1), "k", 100);

        change(limitOf.apply(410));

        assertThat(spendEverywhere(agents, "k")).isEqualTo(10);
        assertThat(spendEverywhere(agents, "unused")).isEqualTo(410);
    }

    @Test
    void changeOfTheWindowKeepsTheUsageUntilTheNewOneEnds() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", fixed(HOUR, 10));
        rig.ask(agents.get(0), "k", 4);

        change(fixed(MINUTE, 10));

        assertThat(spendEverywhere(agents, "k")).isEqualTo(6);
        runTo("2027-01-04T10:01:00Z");
        assertThat(spendEverywhere(agents, "k")).isEqualTo(10);
    }

    @Test
    void algorithmCannotChangeUnderOneId() {
        start("2027-01-04T10:00:00Z", fixed(HOUR, 10));

        Outcome outcome = rig.commit(new Move.ApplyPolicies(List.of(new PolicyVersion(Rig.perSecond(1, 1), 0))));

        assertThat(((Outcome.Refused) outcome).detail()).contains("cannot change its algorithm");
    }

    @Test
    void crashOfEverythingGivesNoQuotaBackAndLosesAtMostATenthForEachHolder() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", calendar(ChronoUnit.MONTHS, "UTC", 1_000));
        agents.forEach(agent ->
                assertThat(admittedOf(110, agent, new Request().tenant("k"))).isEqualTo(110));

        agents.forEach(SimulatedAgent::crash);
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(30));
        rig.run(45);

        assertThat(spendEverywhere(rig.threeRegions(), "k")).isBetween(1_000L - 330 - 3 * 100, 1_000L - 330);
    }

    @Test
    void cleanRestartLosesNothingOfAQuota() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", calendar(ChronoUnit.MONTHS, "UTC", 1_000));
        agents.forEach(agent -> admittedOf(110, agent, new Request().tenant("k")));

        agents.forEach(SimulatedAgent::shutDown);
        rig.run(1);

        assertThat(spendEverywhere(rig.threeRegions(), "k")).isEqualTo(1_000 - 330);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rollingRestartChargesNoKeyForAnothersUsage(boolean fixed) {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", fixed ? fixed(MINUTE, 30) : sliding(MINUTE, 30));
        agents.forEach(agent -> assertThat(rig.drainQuietly(agent, "busy")).isEqualTo(10));
        rig.tryAcquire(agents.get(0), "light", 2);

        List<SimulatedAgent> successors = new ArrayList<>();
        for (SimulatedAgent agent : agents) {
            agent.shutDown();
            rig.run(1);
            successors.add(rig.join(agent.region()));
        }

        assertThat(spendEverywhere(successors, "busy")).isZero();
        assertThat(spendEverywhere(successors, "light")).isEqualTo(28);
        assertThat(spendEverywhere(successors, "unused")).isEqualTo(30);
    }

    @Test
    void holderNeverKeepsMoreThanATenthOfAQuotaIntoTheNextWindow() {
        SimulatedAgent agent =
                start("2027-01-04T23:59:00Z", fixed(Duration.ofDays(1), 1_000)).get(0);
        assertThat(rig.spendAll(agent, "k")).isEqualTo(1_000);

        runTo("2027-01-05T00:00:00Z");

        assertThat(Rig.burstOf(rig.account("k"), "us")).isLessThanOrEqualTo(100);
    }

    @Test
    void ledgerShowsAKeysUsageAcrossRegions() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", calendar(ChronoUnit.MONTHS, "UTC", 1_000_000));
        rig.ask(agents.get(0), "k", 3);
        rig.ask(agents.get(1), "k", 4);
        rig.run(1.5);
        assertThat(usage("k").usedMicros()).isEqualTo(7 * Units.MICROS_PER_TOKEN);

        rig.run(10);
        rig.cluster.coordinators.killLeader(Duration.ofSeconds(1));
        rig.run(2);

        assertThat(usage("k").usedMicros()).isEqualTo(7 * Units.MICROS_PER_TOKEN);
        assertThat(Instant.ofEpochMilli(usage("k").windowEndsAtMillis())).isEqualTo("2027-02-01T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ledgerShowsTheUsageOfAKeyOnItsSlicesByAskingTheAgents(boolean fixed) {
        List<SimulatedAgent> agents =
                start("2027-01-04T10:00:00Z", fixed ? fixed(HOUR, 10_000) : sliding(HOUR, 10_000));
        rig.ask(agents.get(0), "k", 3);
        rig.ask(agents.get(1), "k", 4);
        rig.ask(agents.get(2), "k", 5);
        agents.get(2).partition();

        rig.cluster.coordinators.inquire(
                "p", rig.cluster.coordinators.ledger().digest().orElseThrow().of("k"));
        rig.run(0.3);

        assertThat(usage("k").usedMicros()).isEqualTo(7 * Units.MICROS_PER_TOKEN);
        assertThat(usage("k").unreportedMicros()).isEqualTo(10_000 / 60 * Units.MICROS_PER_TOKEN);
        assertThat(rig.cluster.coordinators.ledger().accountCount()).isZero();
    }

    @Test
    void remainingOfAQuotaIsNotJustTheAgentsSlice() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", calendar(ChronoUnit.MONTHS, "UTC", 1_000_000));
        assertThat(rig.ask(agents.get(0), "k", 1).remaining()).isEqualTo(999_999);
        rig.ask(agents.get(1), "k", 500_000);

        rig.run(600);

        assertThat(rig.ask(agents.get(0), "k", 1).remaining()).isBetween(499_900L, 499_998L);
    }

    @Test
    void sparseTrafficOnAQuotaWaitsOnlyOnce() {
        SimulatedAgent agent =
                start("2027-01-04T10:00:00Z", fixed(Duration.ofDays(1), 250)).get(0);
        assertThat(rig.ask(agent, "k", 1).waited()).isTrue();

        for (int i = 0; i < 40; i++) {
            rig.run(90);
            assertThat(rig.tryAcquire(agent, "k", 1)).as("request %d", i).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void shortWindowsOverManyKeysCostNoLedgerWrite(boolean fixed) {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", fixed ? fixed(MINUTE, 60) : sliding(MINUTE, 60));
        long moves = rig.cluster.coordinators.leaseMoves();

        Request request = new Request();
        for (int i = 0; i < 600_000; i++) {
            assertThat(agents.get(i % 3).agent().tryAcquire(request.tenant("k" + i / 2), null))
                    .isTrue();
        }
        rig.run(80);

        assertThat(rig.cluster.coordinators.leaseMoves()).isEqualTo(moves);
        assertThat(agents).allMatch(agent -> agent.agent().trackedKeys() == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void fullKeyTableNeverGivesAWindowBack(boolean fixed) {
        rig.apply(fixed ? fixed(MINUTE, 5) : sliding(MINUTE, 5));
        SimulatedAgent agent = rig.ready(rig.cluster.startAgent("us", 1_000));
        assertThat(rig.drainQuietly(agent, "a")).isEqualTo(5);

        agent.partition();
        IntStream.range(0, 10_000).forEach(i -> rig.tryAcquire(agent, "k" + i, 1));

        assertThat(rig.tryAcquire(agent, "a", 1)).isFalse();
        assertThat(agent.agent().trackedKeys()).isLessThanOrEqualTo(1_000);
    }

    @Test
    void smallSlidingWindowGivesEachTokenBackOneWindowLaterInAnyRegion() {
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", sliding(Duration.ofMinutes(15), 5));
        for (int i = 0; i < 5; i++) {
            assertThat(rig.ask(agents.get(i % 2), "k", 1).allowed()).isTrue();
            rig.run(60);
        }

        for (int i = 0; i < 5; i++) {
            Decision refused = rig.ask(agents.get(2), "k", 1);
            assertThat(refused.reason()).isEqualTo(Reason.RATE_EXCEEDED);
            assertThat(refused.retryAfterMillis()).isCloseTo(i == 0 ? 600_000L : 60_000L, Assertions.within(1_500L));
            rig.run(refused.retryAfterMillis() / 1e3);
            assertThat(rig.ask(agents.get(2), "k", 1).allowed()).isTrue();
        }
    }

    @Test
    void largeSlidingWindowIsAtMostOnePercentLate() {
        rig.apply(sliding(MINUTE, 1_000_000));
        SimulatedAgent agent = rig.join("us");
        assertThat(rig.tryAcquire(agent, "k", 1_000_000)).isTrue();

        rig.run(59.999);
        assertThat(rig.tryAcquire(agent, "k", 1)).isFalse();
        rig.run(0.4);
        assertThat(rig.tryAcquire(agent, "k", 1_000_000)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {-86_400, -3, 3, 86_400})
    void wrongWallClockOnAnAgentMovesTheBoundaryByLessThanARoundTrip(int errorSeconds) {
        rig.cluster.timeline.setWallNanos(nanosOf("2027-01-04T10:00:30Z"));
        rig.apply(fixed(MINUTE, 10));
        SimulatedAgent agent = rig.cluster.startAgent("us");
        agent.setWallError(Duration.ofSeconds(errorSeconds));
        rig.ready(agent);
        assertThat(rig.drain(agent, "k")).isEqualTo(10);

        runTo("2027-01-04T10:00:59.880Z");
        assertThat(rig.drain(agent, "k")).isZero();
        runTo("2027-01-04T10:01:00.120Z");
        assertThat(rig.drain(agent, "k")).isEqualTo(10);
    }

    @Test
    void leaderWhoseClockIsBehindNeitherRepeatsAWindowNorStopsThem() {
        SimulatedAgent agent =
                start("2027-01-04T10:00:00Z", fixed(Duration.ofSeconds(10), 30)).get(0);
        rig.cluster.coordinators.setWallError(HOUR.negated());

        assertThat(rig.drainFor(100, "k", agent) + rig.spendAll(agent, "k")).isBetween(9L * 30, 10L * 30);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void regionThatSpendsEveryTokenAsItComesBackDoesNotStarveAnother(boolean fixed) {
        Duration second = Duration.ofSeconds(1);
        List<SimulatedAgent> agents = start("2027-01-04T10:00:00Z", fixed ? fixed(second, 100) : sliding(second, 100));
        long[] admitted = new long[2];
        for (int tick = 0; tick < 40_000; tick++) {
            for (int region = 0; region < (tick < 10_000 ? 1 : 2); region++) {
                int counted = tick < 20_000 ? 0 : 1;
                int at = region;
                rig.send(agents.get(region), "k", 1, decision -> admitted[at] += decision.allowed() ? counted : 0);
            }
            rig.run(0.001);
        }

        assertThat(admitted[0] + admitted[1]).isGreaterThanOrEqualTo(1_960);
        assertThat(Math.min(admitted[0], admitted[1])).isGreaterThanOrEqualTo(700);
    }

    private static Stream<LongFunction<Policy>> hourly() {
        return Stream.of(limit -> fixed(HOUR, limit), limit -> sliding(HOUR, limit));
    }

    private static Policy fixed(Duration window, long limit) {
        return Policy.of("p", "tenant", new Algorithm.FixedWindow(new Window.Every(window)), limit);
    }

    private static Policy calendar(ChronoUnit unit, String zone, long limit) {
        return Policy.of("p", "tenant", new Algorithm.FixedWindow(new Window.Calendar(unit, ZoneId.of(zone))), limit);
    }

    private static Policy sliding(Duration window, long limit) {
        return Policy.of("p", "tenant", new Algorithm.SlidingWindow(window), limit);
    }

    private static long nanosOf(String time) {
        return Duration.between(Instant.EPOCH, Instant.parse(time)).toNanos();
    }

    private List<SimulatedAgent> start(String time, Policy... policies) {
        rig.cluster.timeline.setWallNanos(nanosOf(time) - Duration.ofSeconds(10).toNanos());
        rig.apply(policies);
        List<SimulatedAgent> agents = rig.threeRegions();
        runTo(time);
        return agents;
    }

    private void runTo(String time) {
        long nanos = nanosOf(time) - rig.cluster.timeline.wallNanos();
        assertThat(nanos).isNotNegative();
        rig.cluster.timeline.runUntil(rig.now() + nanos);
    }

    private void change(Policy policy) {
        rig.apply(policy);
        rig.run(0.5);
    }

    private long spendEverywhere(List<SimulatedAgent> agents, String tenant) {
        return agents.stream().mapToLong(agent -> rig.spendAll(agent, tenant)).sum();
    }

    private long admittedOf(int requests, SimulatedAgent agent, Request request) {
        return IntStream.range(0, requests)
                .filter(i -> rig.ask(agent, request).allowed())
                .count();
    }

    private LedgerView.Usage usage(String tenant) {
        long key = rig.cluster.coordinators.ledger().digest().orElseThrow().of(tenant);
        return rig.cluster
                .coordinators
                .show("p", OptionalLong.of(key))
                .accounts()
                .get(0)
                .usage();
    }
}
