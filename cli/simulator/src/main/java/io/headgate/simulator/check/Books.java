package io.headgate.simulator.check;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;

/** Several exact, central limiters under one limit and one clock. Each is numbered, and starts unused. Not thread-safe. */
public interface Books {
    /**
     * Limiters under the policy.
     *
     * @param originNanos the calendar time at time zero
     * @param heldNanos for how long a request holds its part of a concurrency limit, unless that times out first
     */
    static Books of(Policy policy, int limiters, long originNanos, long heldNanos) {
        if (policy.algorithm() instanceof Algorithm.FixedWindow fixed) {
            return new Usages(
                    policy.burstTokens(),
                    limiters,
                    nanos -> fixed.window().endNanos(originNanos + nanos) - originNanos);
        } else if (policy.algorithm() instanceof Algorithm.Quota quota) {
            long periodNanos = quota.period().toNanos();
            long countedNanos = quota instanceof Algorithm.Concurrency ? Math.min(periodNanos, heldNanos) : periodNanos;
            return new Usages(policy.burstTokens(), limiters, nanos -> nanos + countedNanos);
        }
        return new Debts(
                policy.sustainedRate().tokens(), policy.sustainedRate().period(), policy.burstTokens(), limiters);
    }

    /** Moves every limiter on to this time, which must not be earlier than the last. */
    Books at(long nanos);

    boolean fits(int limiter, long cost);

    /** Spends the cost whether or not it fits. */
    void charge(int limiter, long cost);

    /** The tokens by which the limiter is above its bound, negative when there is room. The sign is exact. */
    double overshoot(int limiter);

    /** Whether every limiter is as good as new. */
    boolean isClear();
}
