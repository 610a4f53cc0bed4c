package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Charges a request to its limits, on any thread. It locks the shard of each key, reads the clock, and checks and
 * debits them all at that one instant, so a request that one policy refuses never touches another. The clock is read
 * under the locks: a thread that paused with an older reading could back-date its debit.
 */
final class Teller {
    /** Covers an election. After a longer silence, waiting for the leader would only add delay to refusals. */
    private static final long LEADER_IN_REACH_NANOS = 3_500_000_000L;

    /** A check by a gateway with less time than this answers from what the agent knows, and risks no deadline. */
    private static final long LEAST_WAIT_FOR_OUTLOOK_NANOS = 100_000_000;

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
            return charges.forDescriptors
                    ? chargeDescriptors(charges, into, maxWaitNanos, retrying, now)
                    : charge(charges, into, maxWaitNanos, retrying, now);
        } finally {
            charges.unlock();
        }
    }

    boolean isStale(long nowNanos) {
        return nowNanos - leaderHeardAtNanos > staleAfterNanos;
    }

    private @Nullable Waiter charge(
            Charges charges, Decision into, long maxWaitNanos, @Nullable Waiter retrying, long now) {
        boolean allFit = charges.call == null || charges.call.blockedBy() == null;
        boolean checks = false;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            allFit &= charge.fits(now) && !(charges.forDescriptors && charge.checksSpentWindow(now));
            checks |= charge.cost == 0;
        }
        if (!allFit) {
            return parkOrRefuse(charges, maxWaitNanos, retrying, into, now);
        }
        Waiter checking = checks ? awaitOutlooks(charges, maxWaitNanos, retrying, now) : null;
        if (checking == null) {
            admit(charges, true, retrying == null, into, now);
        }
        return checking;
    }

    /** Refunds come first, and only once however often the request is tried. */
    private @Nullable Waiter chargeDescriptors(
            Charges charges, Decision into, long maxWaitNanos, @Nullable Waiter retrying, long now) {
        for (int i = 0; i < charges.count() && retrying == null; i++) {
            Charge charge = charges.get(i);
            if (charge.refund > 0) {
                charge.locate();
                if (charge.read(now) && charge.source == Reason.OK) {
                    charge.refund(charge.refund, charge.refund, now, now);
                    asks.freed(charge, now);
                }
                charge.locate();
            }
        }
        Waiter waiter = charge(charges, into, maxWaitNanos, retrying, now);
        for (int i = 0; i < charges.count() && waiter == null; i++) {
            Charge charge = charges.get(i);
            charge.reportedRemaining = charge.remaining(now);
            charge.reportedResetNanos = charge.resetNanos(now);
        }
        return waiter;
    }

    private static void refuseAsStale(Charges charges, Decision into) {
        for (int i = 0; i < charges.count(); i++) {
            charges.get(i).verdict = Explanation.Verdict.NOT_CONSULTED;
            charges.get(i).tokens = -1;
        }
        into.set(Reason.STALE_POLICY, null, Decision.UNKNOWN, Decision.UNKNOWN);
    }

    /** Unless {@code all} fit, the charges have been assessed, and only those that fit are debited. */
    private void admit(Charges charges, boolean all, boolean isNew, Decision into, long now) {
        Reason reason = Reason.OK;
        Charge tightest = null;
        long least = Decision.UNKNOWN;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (!all && charge.standing != Charge.Standing.FITS) {
                if (charge.standing == Charge.Standing.SHORT && charge.cost > 0) {
                    // Another quota has let it in, and this one has room elsewhere, which it must not spend twice.
                    charge.refresh(now);
                    asks.owe(charge, charge.cost, charge.allowance.limit.burst(), now);
                    charge.verdict = Explanation.Verdict.CHARGED;
                    charge.standing = Charge.Standing.FITS;
                }
                continue;
            }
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
        if ((retrying == null && maxWaitNanos < (charges.forDescriptors ? LEAST_WAIT_FOR_OUTLOOK_NANOS : 1))
                || !isLeaderInReach(now)) {
            return null;
        }
        long waitNanos = maxWaitNanos;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            KeyDemand demand = charge.demand();
            boolean informed = charge.cost > 0
                    || charge.need == Charge.Need.NONE
                    || charge.rule.action == Action.SHADOW
                    || charge.source != Reason.OK
                    || charge.holdsWholeLimit()
                    || (demand != null && demand.hasOutlook(now));
            charge.standing = informed ? Charge.Standing.FITS : Charge.Standing.SHORT;
            waitNanos = informed ? waitNanos : Math.min(waitNanos, charge.allowance.maxWaitNanos);
        }
        return asks.fetch(charges, waitNanos, retrying, now);
    }

    boolean isLeaderInReach(long nowNanos) {
        return nowNanos - leaderHeardAtNanos < LEADER_IN_REACH_NANOS;
    }

    private void debit(Charge charge, Subject subject, boolean isNew, long now) {
        charge.refresh(now);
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
            if (!charge.allowance.policy.chargesRefused()
                    || charge.cost == 0
                    || charge.verdict == Explanation.Verdict.CHARGED) {
                continue;
            }
            if (charge.standing == Charge.Standing.FITS) {
                charge.admitted(now);
                debit(charge, charges.subject, isNew, now);
            } else if (charge.standing != Charge.Standing.LAPSED
                    && !(charge.shard.spending instanceof WindowSpending
                            && charge.standing == Charge.Standing.EXHAUSTED
                            && charge.remaining(now) == 0)) {
                charge.refresh(now);
                asks.owe(charge, charge.cost, charge.allowance.limit.burst(), now);
            }
        }
    }

    private @Nullable Waiter parkOrRefuse(
            Charges charges, long maxWaitNanos, @Nullable Waiter retrying, Decision into, long now) {
        boolean leaderInReach = isLeaderInReach(now);
        boolean isNew = retrying == null;
        DescriptorCall call = charges.call;
        Rule block = call == null ? null : call.blockedBy();
        boolean hopeful = block == null;
        long waitNanos = maxWaitNanos;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            Shortfall.assess(charge, isNew, leaderInReach, now);
            if (charges.forDescriptors && charge.checksSpentWindow(now)) {
                charge.standing = Charge.Standing.EXHAUSTED;
                charge.verdict = charge.standing.verdict;
            }
            if (charge.need == Charge.Need.NONE) {
                charge.standing = Charge.Standing.FITS;
            } else if (charge.standing == Charge.Standing.SHORT) {
                waitNanos = Math.min(waitNanos, charge.allowance.maxWaitNanos);
            } else if (charge.standing != Charge.Standing.FITS && charge.need == Charge.Need.ALL) {
                hopeful = false;
            }
        }
        hopeful &= call == null || call.hasQuotaThat(Charge.Standing.FITS) || call.hasQuotaThat(Charge.Standing.SHORT);
        // Nothing is fetched for a request that another policy refuses anyway.
        Waiter waiter = hopeful ? asks.fetch(charges, waitNanos, retrying, now) : null;
        if (waiter != null) {
            return waiter;
        }
        boolean admitted = hopeful
                && (call == null || call.hasQuotaThat(Charge.Standing.FITS))
                && charges.forDescriptors
                && !charges.any(charge -> charge.need == Charge.Need.ALL && charge.standing != Charge.Standing.FITS);
        if (admitted) {
            admit(charges, false, isNew, into, now);
        }
        chargeRefused(charges, isNew, now);
        // A quota that is over is noted as refusing, even if the request is admitted.
        refuse(charges, hopeful, isNew, leaderInReach, admitted ? new Decision() : into, now);
        if (block != null) {
            into.set(Reason.BLOCKED, block.allowance.policyId, Decision.UNKNOWN, Decision.UNKNOWN);
        }
        return null;
    }

    /** If every charge in quota mode refuses, the one that will stop first. */
    private static @Nullable Charge soonestQuota(Charges charges, boolean leaderInReach, long now) {
        Charge soonest = null;
        long least = Long.MAX_VALUE;
        boolean met = charges.call == null || charges.call.hasQuotaThat(Charge.Standing.FITS);
        for (int i = 0; i < charges.count() && !met; i++) {
            Charge charge = charges.get(i);
            if (charge.need == Charge.Need.ONE_OF) {
                long retry = Shortfall.retryNanos(charge, leaderInReach, now);
                if (soonest == null || retry < least) {
                    soonest = charge;
                    least = retry;
                }
            }
        }
        return soonest;
    }

    /** Names the policy that will refuse for longest, since no earlier retry can succeed. */
    private void refuse(
            Charges charges, boolean hopeful, boolean isNew, boolean leaderInReach, Decision into, long now) {
        long longest = -1;
        Charge quota = soonestQuota(charges, leaderInReach, now);
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            if (charge.standing == Charge.Standing.TOO_COSTLY && (charge.need == Charge.Need.ALL || charge == quota)) {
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
            if (retry > longest && (charge.need == Charge.Need.ALL || charge == quota)) {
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
