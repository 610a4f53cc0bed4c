package io.headgate.simulator.check;

/**
 * An admitted request. It was decided at some instant from {@code earliestNanos} to {@code latestNanos}: for a client,
 * from sending the request to receiving the response. In a simulation the two are equal.
 */
public record Admission(long earliestNanos, long latestNanos, long cost) {
    public Admission {
        if (latestNanos < earliestNanos || cost < 0) {
            throw new IllegalArgumentException(
                    "not an admission: from " + earliestNanos + " to " + latestNanos + ", cost " + cost);
        }
    }
}
