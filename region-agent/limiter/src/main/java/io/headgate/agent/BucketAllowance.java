package io.headgate.agent;

import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.policy.PolicyVersion;

/** The allowance of a token bucket. Any part of a lease can be cut at once, with or without its tokens. */
final class BucketAllowance extends Allowance {
    BucketAllowance(PolicyVersion first, Context context, long lockOrder) {
        super(first, context, lockOrder);
    }

    /** If the terms are lower, every lease is cut at once, and says so even if the cut is nothing. */
    @Override
    void adopt(Limit old, Limit oldReserve, long nowNanos) {
        Limit newReserve = isDeleted() ? Limit.ZERO : policy.reserve();
        HeldLease reserve = fallback.reserve;
        if (limit.isLowerThan(old) || newReserve.isLowerThan(oldReserve)) {
            forEachLease(lease -> cut(lease, lease.size().minus(limit.keptOf(lease.size(), old)), nowNanos));
            cut(reserve, reserve.size().minus(newReserve.keptOf(reserve.size(), oldReserve)), nowNanos);
        }
        if (old.burst() > 0 && !limit.equals(old)) {
            forgetRefunds(nowNanos);
        }
        if (isUnleased()) {
            long burst = limit.burst() - standing.bucket.burst();
            standing.grow(
                    new Share(limit.rate() - standing.bucket.rate(), burst, old.equals(Limit.ZERO) ? burst : 0),
                    nowNanos);
        }
    }

    @Override
    void trim(HeldLease lease, Share keep, long nowNanos) {
        Share cut = beyond(lease, keep, nowNanos);
        if (!cut.isNone()) {
            cut(lease, cut, nowNanos);
        }
    }

    @Override
    void resized(HeldLease lease, long emptyMicrosCut, long nowNanos) {
        if (lease.refunds != null) {
            // As it was before: a grant of empty burst must not hide that the key had been full.
            lease.refunds.age(nowNanos);
            lease.refunds.note(Math.max(0, lease.bucket.share(nowNanos).emptyBurst() + emptyMicrosCut), nowNanos);
            lease.refunds.moved(emptyMicrosCut, limit.rate(), nowNanos);
        }
    }
}
