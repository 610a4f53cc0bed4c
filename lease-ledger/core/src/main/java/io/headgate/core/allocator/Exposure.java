package io.headgate.core.allocator;

import io.headgate.model.Limit;

/** How much one holder may keep unspent. A crash loses that much, so a slow quota stays mostly in the pool. */
final class Exposure {
    private static final long MINUTES_PER_DAY = 1_440;

    private Exposure() {}

    /** A minute's refill: it is lost for every key at once. */
    static long ofStandingLease(Limit limit) {
        return limit.rate() / MINUTES_PER_DAY;
    }

    static long ofLease(Limit limit) {
        return Math.max(ofStandingLease(limit), limit.burst() / 10);
    }
}
