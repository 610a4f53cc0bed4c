package io.headgate.simulator.check;

import java.math.BigInteger;
import java.time.Duration;

/** One central token bucket that starts full: the yardstick for accuracy. Not thread-safe. */
public final class IdealBucket {
    private final ExactLimit limit;
    private BigInteger balanceParts;
    private long refilledAtNanos = Long.MIN_VALUE;

    /** A bucket that holds {@code burst} and gains {@code tokens} in each {@code period}. */
    public IdealBucket(long tokens, Duration period, long burst) {
        limit = new ExactLimit(tokens, period, burst);
        balanceParts = limit.burstParts();
    }

    /** Takes {@code cost} if the bucket has it at this time. Calls must come in order of time. */
    public boolean admit(long nanos, long cost) {
        if (nanos < refilledAtNanos || cost < 0) {
            throw new IllegalArgumentException(
                    "cannot take " + cost + " at " + nanos + " after a request at " + refilledAtNanos);
        }
        balanceParts =
                balanceParts.add(limit.refillParts(refilledAtNanos, nanos)).min(limit.burstParts());
        refilledAtNanos = nanos;
        BigInteger left = balanceParts.subtract(limit.parts(cost));
        if (left.signum() < 0) {
            return false;
        }
        balanceParts = left;
        return true;
    }
}
