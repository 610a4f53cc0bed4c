package io.headgate.simulator.scenario;

import io.headgate.policyfile.Documents;
import io.headgate.policyfile.Place;
import io.headgate.policyfile.Value;
import io.headgate.simulator.run.Fault;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A scenario file: demand over time, and optionally the cluster and its faults. */
public final class Scenario {
    static final Duration MAX_DURATION = Duration.ofDays(366);
    static final long MAX_REQUESTS = 1_000_000_000;
    static final int MAX_FLOWS = 1_000;

    private static final List<String> FIELDS =
            List.of("duration", "regions", "agents_per_region", "rtt", "traffic", "faults");

    private final Duration duration;
    private final List<Flow> flows;
    private final Optional<List<String>> regions;
    private final Optional<Integer> agentsPerRegion;
    private final Optional<Duration> roundTrip;
    private final List<Fault> faults;

    private Scenario(Value document) {
        Fields fields = new Fields(document, FIELDS, "'duration:' and 'traffic:'");
        duration = fields.required("duration").as(text -> Fields.duration(text, Duration.ofMillis(1), MAX_DURATION));
        regions = fields.optional("regions")
                .map(list -> list.items().stream()
                        .map(item -> item.as(Regions::checked))
                        .toList());
        agentsPerRegion = fields.optional("agents_per_region")
                .map(value -> value.as(text -> (int) Fields.count(text, Setup.MAX_AGENTS)));
        roundTrip = fields.optional("rtt")
                .map(value -> value.as(text -> Fields.duration(text, Duration.ZERO, Setup.MAX_ROUND_TRIP)));
        faults = fields.optional("faults").stream()
                .flatMap(list -> list.items().stream())
                .map(item -> item.as(Fault::parse))
                .toList();
        flows = flowsOf(fields.required("traffic"), duration);
    }

    /**
     * Reads YAML or JSON.
     *
     * @param name what messages call the file
     * @throws io.headgate.policyfile.PolicyFileException at the first fault
     */
    public static Scenario read(String name, InputStream in) throws IOException {
        Place file = Place.of(name);
        List<Value> documents =
                Documents.read(in, file).stream().filter(each -> !each.isNull()).toList();
        if (documents.size() != 1) {
            throw file.error("must hold one scenario, with 'duration:' and 'traffic:'");
        }
        return new Scenario(documents.get(0));
    }

    /** Those that the file lists, or else those that serve its traffic. */
    public List<String> regions() {
        return regions.orElseGet(() -> Regions.toServe(traffic(Regions.USUAL)));
    }

    public Optional<Integer> agentsPerRegion() {
        return agentsPerRegion;
    }

    public Optional<Duration> roundTrip() {
        return roundTrip;
    }

    public List<Fault> faults() {
        return faults;
    }

    /** Its requests, in a cluster with these regions. */
    public Traffic traffic(List<String> inRegions) {
        return new ScenarioTraffic(flows, duration.toNanos(), inRegions);
    }

    private static List<Flow> flowsOf(Value traffic, Duration duration) {
        if (traffic.items().isEmpty() || traffic.items().size() > MAX_FLOWS) {
            throw traffic.place().error("needs 1 to " + MAX_FLOWS + " entries");
        }
        List<Flow> flows = traffic.items().stream()
                .map(item -> FlowFields.read(item, duration))
                .toList();
        if (flows.stream()
                        .mapToDouble(flow -> flow.requestsIn(duration.toNanos()))
                        .sum()
                > MAX_REQUESTS) {
            throw traffic.place()
                    .error("makes more than " + MAX_REQUESTS + " requests; lower the rates or the duration");
        }
        return flows;
    }
}
