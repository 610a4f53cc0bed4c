package io.headgate.chaos.history;

import java.util.List;

/**
 * Faults that overlapped, from the first until all were healed and every server was listening again.
 *
 * @param members the coordinators at its end
 */
public record Episode(String faults, long startNanos, long healedNanos, List<String> members) {}
