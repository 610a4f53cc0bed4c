package io.headgate.core.allocator;

import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Leases a template out in equal slices, since nothing is known of the keys that it stands for. */
public final class StandingAllocator {
    private StandingAllocator() {}

    /** {@code sharers} counts the claims, and the holders that have a slice but cannot be reached. */
    public static Plan plan(Limit limit, Share pool, List<Claim> claims, int sharers) {
        Share slice = slice(limit, Math.max(1, sharers));
        Map<Long, Share> grants = new LinkedHashMap<>();
        Map<Long, Share> recalls = new LinkedHashMap<>();
        Share left = pool;
        for (Claim claim : claims) {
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
        return new Plan(grants, recalls, Map.of(), Long.MAX_VALUE);
    }

    private static Share slice(Limit limit, int sharers) {
        long equal = limit.burst() / sharers;
        long burst = Math.min(equal, Exposure.ofStandingLease(limit));
        if (burst < Units.MICROS_PER_TOKEN) {
            return Share.NONE;
        }
        // A pool that keeps burst needs rate too, or what an expiry takes from it would never refill.
        return new Share(limit.rate() / (burst < equal ? sharers + 1 : sharers), burst, burst);
    }
}
