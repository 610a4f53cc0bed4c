package io.headgate.agent;

import io.headgate.agent.Charge.Standing;
import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import io.headgate.model.stream.Comeback;

/** Judges a request that some policy refuses: whether waiting could help, and when a retry will fit. */
final class Shortfall {
    /** No time can be promised. */
    static final long NEVER = Long.MAX_VALUE;

    /** A move loses the refill of its time in transit, so a retry time that counts on one allows for that. */
    private static final long GATHER_ALLOWANCE_NANOS = 300_000_000;

    /** A retry time this short is worth giving even though a lease may come sooner. */
    private static final long SHORT_RETRY_NANOS = 1_000_000_000;

    private Shortfall() {}

    /** Sets the charge's standing and verdict. */
    static void assess(Charge charge, boolean isNew, boolean leaderInReach, long now) {
        KeyDemand demand = charge.demand();
        if (demand != null) {
            demand.forgetOutlookIfPromised(now);
        }
        charge.standing = standingOf(charge, isNew, leaderInReach, now);
        charge.verdict = charge.standing.verdict;
    }

    /** When the cost will fit if nothing else is spent, or {@link #NEVER}. */
    static long retryNanos(Charge charge, boolean leaderInReach, long now) {
        boolean exhausted = charge.standing == Standing.EXHAUSTED;
        if (charge.source == Reason.DEGRADED && exhausted) {
            return retryNanos(charge.fallbackBucket(), charge);
        } else if (charge.allowance.holds) {
            return NEVER;
        }
        Spending spending = charge.shard.spending;
        long here = spending == null
                ? retryNanos(charge.bucket(), charge)
                : charge.cost > charge.bucket().burst()
                        ? NEVER
                        : spending.nanosUntilBack(charge.key, charge.cost - charge.tokens, now);
        KeyDemand demand = charge.demand();
        if (!exhausted) {
            return charge.standing == Standing.SHORT && here <= SHORT_RETRY_NANOS ? here : NEVER;
        } else if (charge.holdsWholeLimit() || here <= GATHER_ALLOWANCE_NANOS) {
            return here;
        } else if (!leaderInReach || demand == null) {
            return here < charge.validNanos(now) ? here : NEVER;
        } else if (spending != null) {
            // A key that could not get an account, past the cap on those, has not exceeded its limit.
            return !charge.hasAccount() ? here : Math.min(here, quotaRetryNanos(charge, spending, demand, now));
        }
        long soonest = Math.min(here, demand.nanosUntilGatherable(charge.bucket(), charge.tokens, charge.cost, now));
        return soonest > NEVER - GATHER_ALLOWANCE_NANOS ? NEVER : soonest + GATHER_ALLOWANCE_NANOS;
    }

    private static Standing standingOf(Charge charge, boolean isNew, boolean leaderInReach, long now) {
        long cost = charge.cost;
        Allowance allowance = charge.allowance;
        KeyDemand demand = charge.demand();
        Bucket bucket = charge.bucket();
        if (charge.fits(now)) {
            return Standing.FITS;
        } else if (allowance.isDeleted()) {
            return Standing.LAPSED;
        } else if (cost > allowance.limit.burst()) {
            return Standing.TOO_COSTLY;
        } else if (charge.source == Reason.DEGRADED
                && retryNanos(charge.fallbackBucket(), charge) < charge.fallbackNanos(now)) {
            return Standing.EXHAUSTED;
        } else if (charge.source != Reason.OK || charge.validNanos(now) <= 0) {
            return Standing.LAPSED;
        } else if (charge.shard.spending != null && !charge.shard.spending.hasRoomFor(charge.key)) {
            // An account makes room for the key.
            return leaderInReach && !allowance.isUnleased() ? Standing.SHORT : Standing.LAPSED;
        } else if (charge.holdsWholeLimit() || !leaderInReach) {
            return Standing.EXHAUSTED;
        } else if (demand != null && demand.hasOutlook(now)) {
            // Only as many requests wait as the spare tokens could serve.
            long unclaimed = charge.tokens + demand.spareMicros(now) - charge.waitingMicros();
            // A saturated holder is sent what little is spare in any case, so no request need wait for it.
            boolean little = isNew
                    && bucket.rate() > 0
                    && bucket.burst() >= cost
                    && demand.isSaturated(unclaimed, bucket.rate(), cost, now);
            return unclaimed < cost || little ? Standing.EXHAUSTED : Standing.SHORT;
        }
        // A shadow marks at once what it would surely have refused after the wait.
        long mostElsewhere = allowance.limit.burst() - bucket.burst();
        boolean hopeless =
                charge.rule.action == Action.SHADOW && charge.tokens + mostElsewhere - charge.waitingMicros() < cost;
        return hopeless ? Standing.EXHAUSTED : Standing.SHORT;
    }

    private static long retryNanos(Bucket bucket, Charge charge) {
        return charge.cost > bucket.burst() ? NEVER : bucket.refill().nanosToEarn(charge.cost - charge.tokens);
    }

    /** Of tokens that were spent elsewhere, this holder knows only when the first and the last come back. */
    private static long quotaRetryNanos(Charge charge, Spending spending, KeyDemand demand, long now) {
        long lack = Math.max(1, charge.cost - charge.tokens - demand.spareMicros(now));
        long here = spending.nanosUntilBack(charge.key, lack, now);
        Comeback elsewhere = demand.comebackElsewhere(now);
        if (spending instanceof WindowSpending || elsewhere.equals(Comeback.NONE)) {
            return here;
        }
        return Math.min(
                here,
                lack <= Units.MICROS_PER_TOKEN
                        ? elsewhere.firstInNanos()
                        : elsewhere.and(spending.comeback(charge.key, now)).lastInNanos());
    }
}
