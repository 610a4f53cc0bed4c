package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.core.Inspector;
import io.headgate.core.Ledger;
import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Window;
import io.headgate.model.view.LedgerView;
import io.headgate.simulator.cluster.SimulatedCluster;
import io.headgate.simulator.run.Answer;
import io.headgate.simulator.run.Contender;
import io.headgate.simulator.run.Result;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.run.Simulation;
import io.headgate.simulator.scenario.Scenario;
import io.headgate.simulator.trace.TraceOptions;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The allocator's targets, in simulated time: three regions, 80 ms round trip, 40 ms commit. It prints the table in the
 * manual. {@code -Dallocation.seeds} averages over more seeds, and {@code -Dtraces.dir} adds the public traces.
 */
class AllocationTest {
    private static final int FIRST_SEED = 7_000;
    private static final int SEEDS = Integer.getInteger("allocation.seeds", 1);
    private static final Policy LARGE = policy("global", 500, Duration.ofSeconds(1), 6_000);
    private static final Policy SMALL = policy("global", 100, Duration.ofMinutes(1), 10);

    /** Percentages and moves for 1,000 requests, as means over the seeds, and the worst overshoot of a full copy. */
    private record Figures(
            double accuracy,
            double waited,
            double moves,
            double staticSplit,
            double fullCopy,
            double fullCopyOvershoot) {}

    @ParameterizedTest
    @CsvSource({"450,1,1", "1500,1,1", "450,10,3", "1500,10,3"})
    void demandThatMovesEveryThirtySeconds(int perSecond, int agentsPerRegion, double mostWaited) {
        Traffic traffic = moving("10m", perSecond);

        meets(
                "moving " + perSecond + "/s, " + 3 * agentsPerRegion + " holders",
                99.5,
                mostWaited,
                LARGE,
                traffic,
                seed -> Setup.usual(seed).withAgentsPerRegion(agentsPerRegion));
    }

    @ParameterizedTest
    @CsvSource({"50,10", "90,35", "300,5"})
    void smallLimitWithPoissonDemandInRandomRegions(int percent, double mostWaited) {
        meets(
                "Poisson at " + percent + "%",
                98,
                mostWaited,
                SMALL,
                scenario("{duration: 2h, traffic: [{arrivals: poisson, rate: " + percent + "/minute}]}"),
                Setup::usual);
    }

    @Test
    void clumpsOfFive() {
        meets(
                "clumps of 5",
                99,
                100,
                policy("global", 5, Duration.ofMinutes(1), 5),
                scenario("{duration: 8h, traffic: [{arrivals: poisson, clump: 5, rate: 5/minute}]}"),
                Setup::usual);
    }

    @Test
    void clientAtAHundredTimesItsLimitCostsTheLedgerNextToNothing() {
        Figures figures = meets(
                "100 times the limit",
                99,
                1,
                SMALL,
                scenario("{duration: 10m, traffic: [{arrivals: poisson, rate: 10000/minute}]}"),
                Setup::usual);

        assertThat(figures.moves()).isLessThan(1);
    }

    @Test
    void evenDemandIsLeftAlone() {
        meets(
                "even 1500/s",
                99.5,
                1,
                LARGE,
                scenario("{duration: 2m, traffic: [{arrivals: poisson, rate: 1500/s}]}"),
                Setup::usual);
    }

    @ParameterizedTest
    @CsvSource({"true,3", "false,6"})
    void webLogPerAddress(boolean sticky, double mostWaited) throws IOException {
        Policy policy = policy("ip", 30, Duration.ofMinutes(1), 15);
        meets(
                "web log, " + (sticky ? "sticky" : "random"),
                99.5,
                mostWaited,
                policy,
                trace("web-access.log", policy, Map.of()),
                seed -> sticky ? Setup.usual(seed).withSticky("ip") : Setup.usual(seed));
    }

    @Test
    void weightedLlmRequests() throws IOException {
        Policy policy = policy("global", 300_000, Duration.ofMinutes(1), 100_000);
        // One seed's choice of regions moves this trace's accuracy by more than its margin.
        meets(
                "LLM trace",
                98,
                15,
                Math.max(10, SEEDS),
                policy,
                trace("llm-code.csv", policy, Map.of("time", "TIMESTAMP", "cost", "ContextTokens")),
                Setup::usual);
    }

    @ParameterizedTest
    @CsvSource({"fixed,60,30", "sliding,60,30", "concurrency,60,4", "fixed,86400,100"})
    void quotasOnTheWebLog(String algorithm, int seconds, int limit) throws IOException {
        Policy policy = quota("ip", algorithm, seconds, limit);
        Traffic traffic = trace("web-access.log", policy, Map.of());
        meets(
                algorithm + " " + seconds + " s, web log, sticky",
                98,
                100,
                policy,
                traffic,
                seed -> held(seed).withSticky("ip"));
        meets(algorithm + " " + seconds + " s, web log, random", 98, 100, policy, traffic, AllocationTest::held);
    }

    @ParameterizedTest
    @CsvSource({"fixed,60,300000", "sliding,60,300000", "concurrency,60,100000", "fixed,86400,10000000"})
    void quotasOnTheLlmTrace(String algorithm, int seconds, int limit) throws IOException {
        Policy policy = quota("global", algorithm, seconds, limit);
        Traffic traffic = trace("llm-code.csv", policy, Map.of("time", "TIMESTAMP", "cost", "ContextTokens"));
        meets(algorithm + " " + seconds + " s, LLM trace", 98, 100, policy, traffic, AllocationTest::held);
    }

    @ParameterizedTest
    @CsvSource({"fixed,1,500", "sliding,1,500", "concurrency,60,2500", "fixed,60,30000", "sliding,60,30000"})
    void quotasWithDemandThatMoves(String algorithm, int seconds, int limit) {
        for (int perSecond : new int[] {450, 1500}) {
            meets(
                    algorithm + " " + seconds + " s, moving " + perSecond + "/s",
                    98,
                    10,
                    quota("global", algorithm, seconds, limit),
                    moving("100s", perSecond),
                    AllocationTest::held);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void newHotRegionHasTheRateWithinHalfASecond(int agentsPerRegion) {
        Traffic traffic = scenario(
                "{duration: 31s, traffic: [{region: us, arrivals: poisson, rate: {0s: 1500/s, 30s: 0}}, {region: eu, arrivals: poisson, rate: {0s: 0, 30s: 1500/s}}]}");
        long slowestMillis = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            Simulation simulation =
                    new Simulation(List.of(LARGE), traffic, Setup.usual(seed).withAgentsPerRegion(agentsPerRegion));
            List<Long> lacking = new ArrayList<>();
            LongStream.rangeClosed(0, 95)
                    .map(step -> step * 10)
                    .forEach(millis -> simulation.readLedgerAt((30_000 + millis) * 1_000_000, ledger -> {
                        if (rateIn("eu", ledger) < 0.95 * (double) LARGE.limit().rate()) {
                            lacking.add(millis);
                        }
                    }));
            simulation.run();
            // The grant still has to reach the holder.
            slowestMillis = Math.max(
                    slowestMillis, Collections.max(lacking) + 10 + SimulatedCluster.USUAL_ROUND_TRIP.toMillis() / 2);
        }
        System.out.printf("95%% of the rate after a shift, %d holders: %d ms%n", 3 * agentsPerRegion, slowestMillis);

        assertThat(slowestMillis).isLessThanOrEqualTo(500);
    }

    @ParameterizedTest
    @CsvSource({"1000,500,250", "1450,25,25", "5000,100,5"})
    void saturatedRegionsShareInProportionToDemand(int us, int eu, int ap) {
        Traffic traffic = scenario(
                "{duration: 3m, traffic: [{region: us, arrivals: poisson, rate: %d/s}, {region: eu, arrivals: poisson, rate: %d/s}, {region: ap, arrivals: poisson, rate: %d/s}]}"
                        .formatted(us, eu, ap));
        List<Answer> settled = new ArrayList<>();
        new Simulation(List.of(LARGE), traffic, Setup.usual(FIRST_SEED))
                .onAnswer(answer -> {
                    if (answer.arrival().nanos() > Duration.ofMinutes(1).toNanos()) {
                        settled.add(answer);
                    }
                })
                .run();
        double fair = admittedPart(settled.stream());
        List<Double> ofFair = Regions.USUAL.stream()
                .map(region -> admittedPart(settled.stream()
                                .filter(answer -> answer.region().equals(region)))
                        / fair)
                .toList();
        System.out.printf(
                "demand %d:%d:%d, each region's part over its fair part: %.2f %.2f %.2f%n",
                us, eu, ap, ofFair.get(0), ofFair.get(1), ofFair.get(2));

        assertThat(ofFair).allSatisfy(part -> assertThat(part).isBetween(0.75, 1.35));
    }

    private static Figures meets(
            String name,
            double leastAccuracy,
            double mostWaited,
            Policy policy,
            Traffic traffic,
            LongFunction<Setup> setup) {
        return meets(name, leastAccuracy, mostWaited, SEEDS, policy, traffic, setup);
    }

    private static Figures meets(
            String name,
            double leastAccuracy,
            double mostWaited,
            int seeds,
            Policy policy,
            Traffic traffic,
            LongFunction<Setup> setup) {
        List<Result> results = LongStream.range(FIRST_SEED, FIRST_SEED + seeds)
                .mapToObj(seed -> new Simulation(List.of(policy), traffic, setup.apply(seed)).run())
                .toList();
        Figures figures = new Figures(
                100 * mean(results, result -> result.score(Contender.HEADGATE).accuracy()),
                100 * mean(results, result -> result.total().waitedFraction()),
                1_000
                        * mean(
                                results,
                                result -> (double) result.ledgerMoves()
                                        / (double) result.total().requests()),
                100
                        * mean(
                                results,
                                result -> result.score(Contender.STATIC_SPLIT).accuracy()),
                100 * mean(results, result -> result.score(Contender.FULL_COPY).accuracy()),
                results.stream()
                        .mapToDouble(result -> result.score(Contender.FULL_COPY).maxOvershoot())
                        .max()
                        .orElseThrow());
        System.out.printf(
                "| %s | %.2f%% | %.2f%% | %.1f | %.1f%% | %.0f%%, %.0f |%n",
                name,
                figures.accuracy(),
                figures.waited(),
                figures.moves(),
                figures.staticSplit(),
                figures.fullCopy(),
                figures.fullCopyOvershoot());

        assertThat(results).allMatch(Result::boundHolds);
        assertThat(figures.accuracy()).isGreaterThanOrEqualTo(Math.max(leastAccuracy, figures.staticSplit() - 0.5));
        assertThat(figures.waited()).isLessThanOrEqualTo(mostWaited);
        return figures;
    }

    private static double admittedPart(Stream<Answer> answers) {
        return answers.mapToInt(answer -> answer.decision().allowed() ? 1 : 0)
                .average()
                .orElseThrow();
    }

    private static double mean(List<Result> results, ToDoubleFunction<Result> figure) {
        return results.stream().mapToDouble(figure).average().orElseThrow();
    }

    private static double rateIn(String region, Ledger ledger) {
        return (double)
                Inspector.show(ledger, "p", OptionalLong.of(KeyDigest.GLOBAL_KEY), 1)
                        .accounts()
                        .get(0)
                        .leases()
                        .stream()
                        .filter(lease -> lease.region().equals(region))
                        .mapToLong(LedgerView.LeaseView::rate)
                        .sum();
    }

    private static Policy policy(String scope, long tokens, Duration period, long burst) {
        return Policy.of("p", scope, new Rate(tokens, period), burst);
    }

    private static Policy quota(String scope, String algorithm, int seconds, long limit) {
        Duration period = Duration.ofSeconds(seconds);
        Algorithm.Quota quota = switch (algorithm) {
            case "fixed" -> new Algorithm.FixedWindow(new Window.Every(period));
            case "sliding" -> new Algorithm.SlidingWindow(period);
            default -> new Algorithm.Concurrency(period);
        };
        return Policy.of("p", scope, quota, limit);
    }

    private static Setup held(long seed) {
        return Setup.usual(seed).withHold(Duration.ofSeconds(5));
    }

    private static Traffic moving(String duration, int perSecond) {
        return scenario("""
                duration: DURATION
                traffic:
                  - {region: us, arrivals: poisson, repeat: 90s, rate: {0s: RATE, 30s: 0}}
                  - {region: eu, arrivals: poisson, repeat: 90s, rate: {0s: 0, 30s: RATE, 60s: 0}}
                  - {region: ap, arrivals: poisson, repeat: 90s, rate: {0s: 0, 60s: RATE}}
                """.replace("DURATION", duration).replace("RATE", perSecond + "/s"));
    }

    private static Traffic scenario(String yaml) {
        try {
            return Scenario.read("scenario", new ByteArrayInputStream(yaml.getBytes(StandardCharsets.UTF_8)))
                    .traffic(Regions.USUAL);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Traffic trace(String name, Policy policy, Map<String, String> columns) throws IOException {
        String folder = System.getProperty("traces.dir");
        Assumptions.assumeTrue(folder != null, "-Dtraces.dir does not name a folder with the public traces");
        return io.headgate.simulator.trace.Trace.read(Path.of(folder, name), TraceOptions.of(List.of(policy), columns));
    }
}
