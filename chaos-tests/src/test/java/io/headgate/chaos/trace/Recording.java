package io.headgate.chaos.trace;

import io.headgate.model.policy.Attributes;
import io.headgate.simulator.trace.Trace;
import io.headgate.simulator.trace.TraceOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Recorded requests, in order of time. */
public record Recording(List<Arrival> arrivals) {

    /** One request of a trace, at a time since the first. */
    public record Arrival(Duration time, String key, long cost) {}

    /** Reads an Azure LLM inference trace as requests for one key, each costing its context tokens. */
    public static Recording ofLlmRequests(Path file) throws IOException {
        return read(file, Map.of("time", "TIMESTAMP", "cost", "ContextTokens"), attributes -> "/llm");
    }

    /** Reads an Apache access log as requests of cost 1, keyed by client address. */
    public static Recording ofAccessLog(Path file) throws IOException {
        return read(file, Map.of(), attributes -> attributes.get(Attributes.IP));
    }

    /** The same requests, with each longer gap cut to {@code longestGap}, and then {@code scale} times as fast. */
    public Recording compressed(Duration longestGap, int scale) {
        List<Arrival> compressed = new ArrayList<>();
        Duration previous = Duration.ZERO;
        Duration elapsed = Duration.ZERO;
        for (Arrival arrival : arrivals) {
            Duration gap = arrival.time().minus(previous);
            elapsed = elapsed.plus(gap.compareTo(longestGap) > 0 ? longestGap : gap);
            previous = arrival.time();
            compressed.add(new Arrival(elapsed.dividedBy(scale), arrival.key(), arrival.cost()));
        }
        return new Recording(compressed);
    }

    private static Recording read(Path file, Map<String, String> columns, Function<Map<String, String>, String> key)
            throws IOException {
        List<Arrival> arrivals = new ArrayList<>();
        try (Trace trace = Trace.read(file, new TraceOptions(Set.of(Attributes.IP), columns, TimeUnit.SECONDS))) {
            trace.arrivals(0)
                    .forEachRemaining(each -> arrivals.add(
                            new Arrival(Duration.ofNanos(each.nanos()), key.apply(each.attributes()), each.cost())));
        }
        return new Recording(arrivals);
    }
}
