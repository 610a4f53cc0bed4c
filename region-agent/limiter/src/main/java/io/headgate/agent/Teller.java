package io.headgate.agent;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Charges a request to its limits, on any thread. It locks one shard for each policy, reads the clock, and checks and
 * debits them all at that one instant, so a request that one policy refuses never touches another. The clock is read
 * under the locks: a thread that paused with an older reading could back-date its debit.
 */
final class Teller {
    /** Covers an election. After a longer silence, waiting for the leader would only add delay to refusals. */
    private static final long LEADER_IN_REACH_NANOS = 3_500_000_000L;

    private final LongSupplier clock;
    private final Asks asks;
    private final long staleAfterNanos;

    /** When the policies were last known to be current. */
    volatile long leaderHeardAtNanos;

    Teller(LongSupplier clock, Asks asks, Duration maxPolicyAge) {
        this.staleAfterNanos = maxPolicyAge.toNanos();
        this.clock = clock;
        this.asks = asks;
    }

    /** Returns null once the decision is in {@code into}, or else the waiter that the request has become. */
    @Nullable
    Waiter charge(Charges charges, Decision into, long maxWaitNanos, @Nullable Waiter retrying) {
        long cost = charges.subject.request.costMicros();
        charges.lock();
        try {
            for (int i = 0; i < charges.count(); i++) {
                charges.get(i).locate();
            }
            long now = clock.getAsLong();
            charges.decidedAtNanos = now;
            if (isStale(now)) {
                refuseAsStale(charges, into);
                return null;
            }
            boolean allFit = true;
            for (int i = 0; i < charges.count(); i++) {
                allFit &= charges.get(i).fits(cost, now);
            }
            if (allFit) {
                admit(charges, cost, retrying == null, into, now);
                return null;
            }
            return parkOrRefuse(charges, cost, maxWaitNanos, retrying, into, now);
        } finally {
            charges.unlock();
        }
    }

    boolean isStale(long nowNanos) {
        return nowNanos - leaderHeardAtNanos > staleAfterNanos;
    }

    private static void refuseAsStale(Charges charges, Decision into) {
        for (int i = 0; i < charges.count(); i++) {
            charges.get(i).verdict = Explanation.Verdict.NOT_CONSULTED;
            charges.get(i).tokens = -1;
        }
        into.set(Reason.STALE_POLICY, null, Decision.UNKNOWN, Decision.UNKNOWN);
    }

    private void admit(Charges charges, long cost, boolean isNew, Decision into, long now) {
        Reason reason = Reason.OK;
        String tightest = null;
        long least = Decision.UNKNOWN;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            charge.admitted();
            if (cost > 0) {
                long drainingNanos = charge.debit(cost, now);
                if (charge.busy != null || drainingNanos >= 0) {
                    asks.admitted(charge, charges.subject, cost, isNew, drainingNanos, now);
                }
            }
            long remaining = charge.remaining(now);
            // An admission beyond a limit is named after the policy whose limit that is.
            if (tightest == null
                    || (charge.source == reason ? remaining < least : charge.source.compareTo(reason) > 0)) {
                reason = charge.source;
                tightest = charge.allowance.policyId;
                least = remaining;
            }
        }
        into.set(tightest == null ? Reason.NO_POLICY : reason, tightest, least, 0);
    }

    private @Nullable Waiter parkOrRefuse(
            Charges charges, long cost, long maxWaitNanos, @Nullable Waiter retrying, Decision into, long now) {
        boolean leaderInReach = now - leaderHeardAtNanos < LEADER_IN_REACH_NANOS;
        boolean hopeful = true;
        long waitNanos = maxWaitNanos;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            charge.assess(cost, retrying == null, leaderInReach, now);
            if (charge.standing == Charge.Standing.SHORT) {
                waitNanos = Math.min(waitNanos, charge.allowance.maxWaitNanos);
            } else if (charge.standing != Charge.Standing.FITS) {
                hopeful = false;
            }
        }
        // Nothing is fetched for a request that another policy refuses anyway.
        Waiter waiter = hopeful ? asks.fetch(charges, cost, waitNanos, retrying, now) : null;
        if (waiter == null) {
            refuse(charges, cost, hopeful, retrying == null, leaderInReach, into, now);
        }
        return waiter;
    }

    /** Names the policy that will refuse for longest, since no earlier retry can succeed. */
    private void refuse(
            Charges charges,
            long cost,
            boolean hopeful,
            boolean isNew,
            boolean leaderInReach,
            Decision into,
            long now) {
        long longest = -1;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (charge.standing == Charge.Standing.TOO_COSTLY) {
                into.set(Reason.COST_EXCEEDS_BURST, charge.allowance.policyId, charge.remaining(now), Decision.UNKNOWN);
                return;
            }
        }
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (charge.standing == Charge.Standing.FITS || (charge.standing == Charge.Standing.SHORT && !hopeful)) {
                continue;
            }
            boolean exhausted = charge.standing == Charge.Standing.EXHAUSTED;
            long retry = charge.retryNanos(cost, leaderInReach, now);
            if (exhausted && charge.busy != null) {
                asks.exhausted(charge, charges.subject, cost, isNew, retry, now);
            }
            if (retry > longest) {
                longest = retry;
                boolean known = retry != Long.MAX_VALUE;
                into.set(
                        exhausted && known ? Reason.RATE_EXCEEDED : Reason.NO_LEASE,
                        charge.allowance.policyId,
                        charge.remaining(now),
                        known ? retry : Decision.UNKNOWN);
            }
        }
    }
}
