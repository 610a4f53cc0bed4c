package io.headgate.core.allocator;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Leases a template or a reserve out in equal slices, since nothing is known of the keys that it stands for. */
public final class StandingAllocator {
    private static final int NEARLY_FULL_PART = 1_000;

    private StandingAllocator() {}

    /**
     * Moves each claim towards its slice.
     *
     * @param sharers counts the claims, and the holders that have a slice but cannot be reached
     * @param excluded the holders that have a slice in a region that the policy no longer applies in
     */
    public static Plan plan(
            Policy policy,
            AccountId account,
            Limit limit,
            Share pool,
            List<Claim> claims,
            int sharers,
            List<Long> excluded) {
        Map<Long, Share> grants = new LinkedHashMap<>();
        Map<Long, Share> recalls = new LinkedHashMap<>();
        excluded.forEach(holderId -> recalls.put(holderId, Share.NONE));
        boolean poolRefilling = pool.emptyBurst() > limit.burst() / NEARLY_FULL_PART;
        boolean isQuota = policy.algorithm() instanceof Algorithm.Quota;
        Share left = isQuota ? Share.ofTokens(pool.tokens()) : pool;
        for (int i = 0; i < claims.size(); i++) {
            Claim claim = claims.get(i);
            Share slice = account.isReserve()
                    ? wholeSlice(limit, sharers, i)
                    : isQuota ? quotaSlice(policy, limit, sharers, i) : slice(policy, limit, poolRefilling, sharers, i);
            Share held = claim.held();
            if (held.rate() > slice.rate() || held.burst() > slice.burst()) {
                recalls.put(claim.holderId(), slice);
            }
            long burst = Math.min(left.burst(), Math.max(0, slice.burst() - held.burst()));
            Share grant = new Share(
                    Math.min(left.rate(), Math.max(0, slice.rate() - held.rate())),
                    burst,
                    Math.min(burst, left.tokens()));
            if (!grant.isNone()) {
                grants.put(claim.holderId(), grant);
                left = left.minus(grant);
            }
        }
        return new Plan(
                grants,
                recalls,
                Map.of(),
                poolRefilling ? Refill.at(left.rate()).nanosToEarn(pool.emptyBurst()) : Long.MAX_VALUE);
    }

    private static Share slice(Policy policy, Limit limit, boolean poolRefilling, int sharers, int position) {
        // Nothing is left over: burst in a pool with no rate would never refill after an expiry.
        long equal = part(limit.burst(), sharers, position);
        long burst = Math.min(equal, Exposure.ofStandingLease(limit));
        burst = burst < Units.MICROS_PER_TOKEN ? 0 : burst;
        if (burst == equal && burst > 0) {
            return new Share(part(limit.rate(), sharers, position), burst, burst);
        }
        // The pool keeps burst. While it refills, as after a raise, rate in the slices would overflow there.
        if (poolRefilling) {
            return new Share(Units.scale(limit.rate(), burst, Math.max(1, limit.burst())), burst, burst);
        }
        // Rate without burst serves no request, but its overflow is what re-arms a reserve.
        return burst == 0 && policy.reserve().equals(Limit.ZERO)
                ? Share.NONE
                : new Share(limit.rate() / (sharers + 1), burst, burst);
    }

    /** In whole tokens: a fraction that does not refill serves no request. */
    private static Share wholeSlice(Limit limit, int sharers, int position) {
        long micros = part(limit.burst() / Units.MICROS_PER_TOKEN, sharers, position) * Units.MICROS_PER_TOKEN;
        return Share.ofTokens(micros);
    }

    private static Share quotaSlice(Policy policy, Limit limit, int sharers, int position) {
        long most = Units.wholeTokens(Exposure.ofStandingLease(policy.pace()));
        return Share.ofTokens(
                Math.min(most, wholeSlice(limit, sharers, position).burst()));
    }

    private static long part(long whole, int parts, int position) {
        return whole / parts + (position < whole % parts ? 1 : 0);
    }
}
