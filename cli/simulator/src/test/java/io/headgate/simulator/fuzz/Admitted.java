package io.headgate.simulator.fuzz;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;

/** One admission in a trial. It is judged at the end, by what it came to cost and when it was released. */
final class Admitted {
    final String key;
    final String region;
    final Reason reason;
    final long atNanos;

    /** When the decision said that its window ends. */
    final long resetAtNanos;

    long cost;
    long releasedAtNanos = Long.MAX_VALUE;

    Admitted(String key, String region, long cost, Decision decision, long atNanos) {
        this.key = key;
        this.region = region;
        this.reason = decision.reason();
        this.cost = cost;
        this.atNanos = atNanos;
        this.resetAtNanos = atNanos + decision.resetMillis() * 1_000_000;
    }

    String overshotBy(double tokens) {
        return "overshoot of %.6f by %s in %s (%s) at %.3f s".formatted(tokens, key, region, reason, atNanos / 1e9);
    }
}
