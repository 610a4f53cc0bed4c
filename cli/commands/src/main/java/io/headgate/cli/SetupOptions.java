package io.headgate.cli;

import io.headgate.model.policy.Attributes;
import io.headgate.simulator.run.Fault;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.scenario.Scenario;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The simulated cluster. An option wins over a scenario's own setting, and faults are added to its faults. */
final class SetupOptions {
    @Option(
            names = "--regions",
            paramLabel = "NAME,...",
            split = ",",
            hideParamSyntax = true,
            description = "By default us,eu,ap, unless the traffic names others.")
    private @Nullable List<String> regions;

    @Option(names = "--agents-per-region", paramLabel = "N", description = "By default 1.")
    private @Nullable Integer agentsPerRegion;

    @Option(
            names = "--rtt",
            paramLabel = "DURATION",
            description = "The round trip from an agent to the coordinators; by default 80ms.")
    private @Nullable Duration roundTrip;

    @Option(names = "--seed", paramLabel = "N", description = "By default 1. The same seed gives the same result.")
    private long seed = 1;

    @Option(
            names = "--sticky",
            paramLabel = "ATTRIBUTE",
            description = "Where a request names no region, keep each value of this attribute, such as ip, in one"
                    + " region. By default each request draws its own.")
    private @Nullable String sticky;

    @Option(
            names = "--fault",
            paramLabel = "FAULT",
            split = ",",
            hideParamSyntax = true,
            description = "partition:eu@60s+30s, kill-leader@90s or crash:eu@20s. May be repeated.")
    private List<String> faults = List.of();

    @Option(
            names = "--hold",
            paramLabel = "DURATION",
            description = "For how long each request holds its part of a concurrency limit; by default 1s.")
    private Duration hold = Setup.USUAL_HOLD;

    Optional<String> sticky() {
        return Optional.ofNullable(sticky).map(Attributes::canonical);
    }

    Setup forTrace(Traffic trace) {
        return setup(Regions.toServe(trace), Optional.empty(), Optional.empty(), List.of());
    }

    Setup forScenario(Scenario scenario) {
        return setup(scenario.regions(), scenario.agentsPerRegion(), scenario.roundTrip(), scenario.faults());
    }

    private Setup setup(
            List<String> ownRegions,
            Optional<Integer> ownAgents,
            Optional<Duration> ownRoundTrip,
            List<Fault> ownFaults) {
        Setup usual = Setup.usual(seed);
        Stream<Fault> given =
                faults.stream().map(text -> BadInputException.ifRefused("--fault: ", () -> Fault.parse(text)));
        return new Setup(
                regions == null
                        ? ownRegions
                        : regions.stream().map(String::strip).toList(),
                Objects.requireNonNullElse(agentsPerRegion, ownAgents.orElse(usual.agentsPerRegion())),
                Objects.requireNonNullElse(roundTrip, ownRoundTrip.orElse(usual.roundTrip())),
                seed,
                sticky().orElse(null),
                Stream.concat(ownFaults.stream(), given).toList(),
                hold);
    }
}
