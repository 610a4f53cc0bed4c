package io.headgate.core.allocator;

import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Brings an account that nobody is asking for back to its pool. A lease stays while it is refilling: a move would lose
 * the refill of its time in transit, and so break the retry time that its holder has given out.
 */
public final class IdleAllocator {
    /** How long an idle key keeps its leases and its account, in case its traffic comes back. */
    public static final long GRACE_NANOS = 10_000_000_000L;

    private static final long SOONEST_REVIEW_NANOS = 200_000_000;
    private static final long LATEST_REVIEW_NANOS = 3_600_000_000_000L;

    private IdleAllocator() {}

    /** {@code idleNanos} counts from the last demand or, if the key has refilled since, from when it was first seen full. */
    public static Plan plan(Share pool, List<Claim> claims, long idleNanos) {
        Share total = pool;
        long firstFullInNanos = nanosUntilFull(pool);
        for (Claim claim : claims) {
            total = total.plus(claim.held());
            firstFullInNanos = Math.min(firstFullInNanos, nanosUntilFull(claim.held()));
        }
        boolean graceOver = idleNanos >= GRACE_NANOS;
        // Refill that lands in a full bucket is lost, which matters as long as the key is not full.
        boolean recallAll = firstFullInNanos == 0 && (graceOver || total.emptyBurst() >= Units.MICROS_PER_TOKEN);
        Map<Long, Share> recalls = new LinkedHashMap<>();
        Map<Long, Plan.Prospect> prospects = new LinkedHashMap<>();
        for (Claim claim : claims) {
            Share held = claim.held();
            if (!held.isNone() && (recallAll || (graceOver && held.rate() == 0))) {
                recalls.put(claim.holderId(), Share.NONE);
            }
            Share elsewhere = total.minus(held);
            prospects.put(claim.holderId(), new Plan.Prospect(elsewhere, elsewhere));
        }
        long review = firstFullInNanos == 0 ? GRACE_NANOS : Math.min(firstFullInNanos, LATEST_REVIEW_NANOS);
        if (!recalls.isEmpty()) {
            review = 1_000_000_000;
        } else if (!graceOver) {
            review = Math.min(review, GRACE_NANOS - idleNanos);
        }
        return new Plan(Map.of(), recalls, prospects, Math.max(SOONEST_REVIEW_NANOS, review));
    }

    private static long nanosUntilFull(Share share) {
        return share.rate() == 0 ? Long.MAX_VALUE : Refill.at(share.rate()).nanosToEarn(share.emptyBurst());
    }
}
