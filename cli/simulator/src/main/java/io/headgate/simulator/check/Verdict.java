package io.headgate.simulator.check;

/**
 * What one key's admissions say about the ceiling.
 *
 * @param maxOvershoot the tokens above B + R*t in the worst interval, negative when there is room
 * @param worst an interval with that overshoot
 */
public record Verdict(Status status, double maxOvershoot, Interval worst) {

    /** The finding, from exact arithmetic. */
    public enum Status {
        HOLDS,
        VIOLATED,
        /** Nothing was admitted. A limiter that is simply down must not pass. */
        UNKNOWN
    }

    /** A span of time, with both its ends, and the cost of the admissions wholly inside it. */
    public record Interval(long startNanos, long endNanos, long admittedCost) {}

    public boolean holds() {
        return status == Status.HOLDS;
    }
}
