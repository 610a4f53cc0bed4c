package io.headgate.simulator.check;

import java.time.Duration;

/** One central token bucket that starts full: the yardstick for accuracy. Not thread-safe. */
public final class IdealBucket {
    private final Debts debt;

    /** A bucket that holds {@code burst} and gains {@code tokens} in each {@code period}. */
    public IdealBucket(long tokens, Duration period, long burst) {
        debt = new Debts(tokens, period, burst, 1);
    }

    /** Takes {@code cost} if the bucket has it at this time. Calls must come in order of time. */
    public boolean admit(long nanos, long cost) {
        boolean fits = debt.at(nanos).fits(0, cost);
        if (fits) {
            debt.charge(0, cost);
        }
        return fits;
    }
}
