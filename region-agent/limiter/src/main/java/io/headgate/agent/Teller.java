package io.headgate.agent;

import io.headgate.model.policy.Action;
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
                Charge charge = charges.get(i);
                charge.cost = charge.cost == Charge.COST_OF_REQUEST ? cost : charge.cost;
                charge.locate();
            }
            long now = clock.getAsLong();
            charges.decidedAtNanos = now;
            if (isStale(now)) {
                refuseAsStale(charges, into);
                return null;
            }
            boolean allFit = true;
            for (int i = 0; i < charges.count(); i++) {
                allFit &= charges.get(i).fits(now);
            }
            if (allFit) {
                Waiter checking = cost == 0 ? awaitOutlooks(charges, maxWaitNanos, retrying, now) : null;
                if (checking != null) {
                    return checking;
                }
                admit(charges, retrying == null, into, now);
                return null;
            }
            return parkOrRefuse(charges, maxWaitNanos, retrying, into, now);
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

    private void admit(Charges charges, boolean isNew, Decision into, long now) {
        Reason reason = Reason.OK;
        Charge tightest = null;
        long least = Decision.UNKNOWN;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            charge.admitted(now);
            if (charge.cost > 0) {
                debit(charge, charges.subject, isNew, now);
            }
            long remaining = charge.remaining(now);
            // An admission beyond a limit is named after the policy whose limit that is.
            if (tightest == null
                    || (charge.source == reason ? remaining < least : charge.source.compareTo(reason) > 0)) {
                reason = charge.source;
                tightest = charge;
                least = remaining;
            }
        }
        if (tightest == null) {
            into.set(Reason.NO_POLICY, null, Decision.UNKNOWN, 0);
        } else {
            into.set(reason, tightest, least, 0, now);
        }
    }

    /** A check is made to learn what remains, so it waits to hear of the other holders if it can. */
    private @Nullable Waiter awaitOutlooks(Charges charges, long maxWaitNanos, @Nullable Waiter retrying, long now) {
        if ((retrying == null && maxWaitNanos == 0) || !isLeaderInReach(now)) {
            return null;
        }
        long waitNanos = maxWaitNanos;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            KeyDemand demand = charge.demand();
            boolean informed = charge.cost > 0
                    || charge.rule.action == Action.SHADOW
                    || charge.source != Reason.OK
                    || charge.holdsWholeLimit()
                    || (demand != null && demand.hasOutlook(now));
            charge.standing = informed ? Charge.Standing.FITS : Charge.Standing.SHORT;
            waitNanos = informed ? waitNanos : Math.min(waitNanos, charge.allowance.maxWaitNanos);
        }
        return asks.fetch(charges, waitNanos, retrying, now);
    }

    private boolean isLeaderInReach(long nowNanos) {
        return nowNanos - leaderHeardAtNanos < LEADER_IN_REACH_NANOS;
    }

    private void debit(Charge charge, Subject subject, boolean isNew, long now) {
        long drainingNanos = charge.debit(charge.cost, now);
        boolean asksEarly = drainingNanos >= 0 && EarlyAsk.isDue(charge, drainingNanos);
        if (charge.busy != null || asksEarly) {
            asks.admitted(charge, subject, isNew, asksEarly ? drainingNanos : -1, now);
        }
    }

    /** What is not there becomes debt, of at most one limit, so that a flood does not lock the key out for ever. */
    private void chargeRefused(Charges charges, boolean isNew, long now) {
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (!charge.allowance.policy.chargesRefused() || charge.cost == 0) {
                continue;
            }
            if (charge.standing == Charge.Standing.FITS) {
                charge.admitted(now);
                debit(charge, charges.subject, isNew, now);
            } else if (charge.standing != Charge.Standing.LAPSED
                    && !(charge.shard.spending instanceof WindowSpending
                            && charge.standing == Charge.Standing.EXHAUSTED
                            && charge.remaining(now) == 0)) {
                asks.owe(charge, charge.cost, charge.allowance.limit.burst(), now);
            }
        }
    }

    private @Nullable Waiter parkOrRefuse(
            Charges charges, long maxWaitNanos, @Nullable Waiter retrying, Decision into, long now) {
        boolean leaderInReach = isLeaderInReach(now);
        boolean hopeful = true;
        long waitNanos = maxWaitNanos;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            Shortfall.assess(charge, retrying == null, leaderInReach, now);
            if (charge.standing == Charge.Standing.SHORT) {
                waitNanos = Math.min(waitNanos, charge.allowance.maxWaitNanos);
            } else if (charge.standing != Charge.Standing.FITS) {
                hopeful = false;
            }
        }
        // Nothing is fetched for a request that another policy refuses anyway.
        Waiter waiter = hopeful ? asks.fetch(charges, waitNanos, retrying, now) : null;
        if (waiter == null) {
            chargeRefused(charges, retrying == null, now);
            refuse(charges, hopeful, retrying == null, leaderInReach, into, now);
        }
        return waiter;
    }

    /** Names the policy that will refuse for longest, since no earlier retry can succeed. */
    private void refuse(
            Charges charges, boolean hopeful, boolean isNew, boolean leaderInReach, Decision into, long now) {
        long longest = -1;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (charge.standing == Charge.Standing.TOO_COSTLY) {
                into.set(Reason.COST_EXCEEDS_BURST, charge, charge.remaining(now), Decision.UNKNOWN, now);
                return;
            }
        }
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (charge.standing == Charge.Standing.FITS || (charge.standing == Charge.Standing.SHORT && !hopeful)) {
                continue;
            }
            boolean exhausted = charge.standing == Charge.Standing.EXHAUSTED;
            long retry = Shortfall.retryNanos(charge, leaderInReach, now);
            if (exhausted && charge.busy != null) {
                asks.exhausted(charge, charges.subject, isNew, retry, now);
            }
            if (retry > longest) {
                longest = retry;
                boolean known = retry != Shortfall.NEVER;
                // No time can be promised for the end of a hold, but while the leader answers it is known that all are
                // taken.
                boolean exceeded =
                        exhausted && (known || (charge.allowance.holds && (leaderInReach || charge.holdsWholeLimit())));
                into.set(
                        exceeded ? Reason.RATE_EXCEEDED : Reason.NO_LEASE,
                        charge,
                        charge.remaining(now),
                        known ? retry : Decision.UNKNOWN,
                        now);
            }
        }
    }
}
