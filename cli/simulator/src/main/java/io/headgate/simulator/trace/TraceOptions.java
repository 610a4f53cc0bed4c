package io.headgate.simulator.trace;

import io.headgate.model.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * How to read a trace.
 *
 * @param attributes those to keep, by the names that policies use; other columns are passed over
 * @param columns for a field such as {@code time}, the column that holds it, where the names differ
 * @param timeUnit of times that are plain numbers
 */
public record TraceOptions(Set<String> attributes, Map<String, String> columns, TimeUnit timeUnit) {

    /** Keeps what these policies look at, and takes plain numbers as seconds. */
    public static TraceOptions of(List<Policy> policies, Map<String, String> columns) {
        Set<String> attributes = new TreeSet<>();
        for (Policy policy : policies) {
            attributes.addAll(policy.scope());
            attributes.addAll(policy.match().keySet());
        }
        return new TraceOptions(attributes, columns, TimeUnit.SECONDS);
    }
}
