package io.headgate.simulator.scenario;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One stream of requests.
 *
 * @param region null to draw one for each clump
 * @param steps the rate from each time on, in order; it is zero before the first
 * @param repeatNanos how often the steps start again, or Long.MAX_VALUE
 * @param clump how many requests arrive together, with one key and in one region
 * @param keys for an attribute, the number of values to draw from
 */
record Flow(
        @Nullable String region,
        List<Step> steps,
        long repeatNanos,
        Spacing spacing,
        long clump,
        long leastCost,
        long mostCost,
        Map<String, String> attributes,
        Map<String, Long> keys) {

    /** Requests a second, from a time on. */
    record Step(long fromNanos, double perSecond) {}

    /** How clumps are spread over time. */
    enum Spacing {
        POISSON,
        STEADY
    }

    long endOfStep(int step) {
        return step + 1 < steps.size() ? steps.get(step + 1).fromNanos() : repeatNanos;
    }

    /** The requests to expect in so long. */
    double requestsIn(long nanos) {
        long cycles = nanos / repeatNanos;
        return (cycles == 0 ? 0 : cycles * requestsInCycleUpTo(repeatNanos)) + requestsInCycleUpTo(nanos % repeatNanos);
    }

    private double requestsInCycleUpTo(long nanos) {
        return IntStream.range(0, steps.size())
                .mapToDouble(i -> steps.get(i).perSecond()
                        * Math.max(
                                0, Math.min(nanos, endOfStep(i)) - steps.get(i).fromNanos())
                        / 1e9)
                .sum();
    }
}
