package io.headgate.agent;

import io.headgate.model.Units;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cursor on all that one key can spend under one policy: found, read and then changed under its shard's lock. */
class Purse {
    Allowance allowance;
    Shard shard;
    long key;

    @Nullable
    BusyKey busy;

    /** What the key can spend here now. It is negative while the key is in debt, or a cut is owed. */
    long tokens;

    /** {@link Reason#OK}, unless the lease has lapsed and the policy has something else to spend. */
    Reason source = Reason.OK;

    private final Balance leased = new Balance();
    private final Balance fallback = new Balance();

    Purse(Allowance allowance, long key) {
        this.allowance = allowance;
        this.shard = allowance.shardOf(key);
        this.key = key;
    }

    /** Finds the key's state. Apart from {@link #read}, so that the cache misses of several policies overlap. */
    final void locate() {
        BusyKey found = shard.busy(key);
        if (busy != found) {
            busy = found;
        }
        leased.locate(shard.table, key);
        if (shard.fallbackTable != null) {
            fallback.locate(shard.fallbackTable, key);
        }
    }

    /** Sets {@link #tokens}, and returns whether they may be spent. */
    final boolean read(long nowNanos) {
        boolean valid = validNanos(nowNanos) > 0;
        Spending spending = shard.spending;
        if (spending != null) {
            spending.catchUp(key, nowNanos);
            locate();
            valid &= spending.hasRoomFor(key);
        }
        HeldLease lease = lease();
        leased.read(lease.bucket, table(), nowNanos);
        tokens = leased.tokens - lease.owedMicros;
        if (source != Reason.OK) {
            source = Reason.OK;
        }
        if (shard.fallbackTable != null) {
            valid = readFallback(valid, nowNanos);
        }
        if (busy != null && source == Reason.OK) {
            readSettlements(lease, valid, nowNanos);
        }
        return valid;
    }

    /** Spends the cost. Returns for how long the key has been draining its standing slice, or -1 if it is not on one. */
    final long debit(long costMicros, long nowNanos) {
        tokens -= costMicros;
        if (source != Reason.OK) {
            fallback.debit(fallbackBucket(), fallbackTable(), key, costMicros, nowNanos);
            return -1;
        }
        long micros = hasAccount() ? spendCredit(costMicros, nowNanos) : costMicros;
        if (hasReserve()) {
            fallback.debit(fallbackBucket(), fallbackTable(), key, micros, nowNanos);
        }
        if (shard.spending != null && micros > 0) {
            shard.spending.record(key, micros, nowNanos);
        }
        return leased.debit(lease().bucket, table(), key, micros, nowNanos);
    }

    /**
     * Gives back up to {@code micros} of a debit of {@code costMicros}: what the key would still have, had they never been
     * charged. Returns how much that is. {@link #read} must come before and after.
     */
    final long refund(long micros, long costMicros, long spentAtNanos, long nowNanos) {
        HeldLease lease = lease();
        Refunds refunds = lease.refunds;
        boolean sameTerms = spentAtNanos - allowance.refundableSinceNanos >= 0;
        long due;
        if (shard.spending != null) {
            due = shard.spending.strike(key, micros, spentAtNanos);
        } else {
            long lack = costMicros - Refunds.mostEarned(allowance.limit.rate(), nowNanos - spentAtNanos);
            if (refunds != null) {
                refunds.note(lease.bucket.burst() - leased.tokens, nowNanos);
                lack = Math.max(lack, refunds.leastLackAfter(spentAtNanos));
            }
            due = sameTerms ? Math.max(0, Math.min(micros, lack)) : 0;
        }
        long given = shard.giveBack(allowance.standing.bucket, key, due, nowNanos);
        if (hasReserve()) {
            fallbackBucket().giveBack(fallbackTable(), key, given, nowNanos);
        }
        if (refunds != null) {
            refunds.refunded(spentAtNanos, due, sameTerms ? due - given : 0);
        }
        return due;
    }

    /** What the key itself has taken from its standing slice and not yet got back. */
    final long spentMicros() {
        return leased.spentMicros(bucket(), shard.table);
    }

    /** Whole tokens, here and known to be spare elsewhere. With {@code mayGuess}, a slow window goes by the last that was heard. */
    final long knownTokens(boolean mayGuess, long nowNanos) {
        KeyDemand demand = demand();
        long spare = 0;
        if (source == Reason.OK && demand != null && demand.hasOutlook(nowNanos)) {
            spare = demand.spareMicros(nowNanos);
        } else if (allowance.isSlowWindow && source == Reason.OK && mayGuess) {
            spare = hasAccount() ? lease().lastSpareMicros : allowance.limit.burst() - lease().usableBurst();
        }
        return Math.max(0, Math.min(allowance.limit.burst(), tokens + spare)) / Units.MICROS_PER_TOKEN;
    }

    final @Nullable KeyDemand demand() {
        return busy == null ? null : busy.demand;
    }

    final boolean hasAccount() {
        return busy != null && busy.lease != null;
    }

    /** Then this holder knows all there is to know of the key. */
    final boolean holdsWholeLimit() {
        return lease().usableBurst() >= allowance.limit.burst() && bucket().rate() >= allowance.limit.rate();
    }

    final long validNanos(long nowNanos) {
        return allowance.validity.leftNanos(allowance.validForNanos, nowNanos);
    }

    final long fallbackNanos(long nowNanos) {
        return allowance.validity.leftNanos(allowance.fallback.forNanos, nowNanos);
    }

    final Bucket bucket() {
        return lease().bucket;
    }

    final Bucket fallbackBucket() {
        Bucket own = ownFallback();
        return own != null ? own : Objects.requireNonNull(allowance.fallback.shared());
    }

    /** Returns whether the key has anything valid to spend from. */
    private boolean readFallback(boolean leaseValid, long nowNanos) {
        fallback.read(fallbackBucket(), fallbackTable(), nowNanos);
        boolean isLocal = allowance.fallback.local != null;
        if (isLocal ? validNanos(nowNanos) > 0 : !allowance.fallback.onReserve) {
            return leaseValid;
        }
        source = isLocal ? Reason.DEGRADED : Reason.EMERGENCY;
        tokens = Math.max(0, fallback.tokens);
        return fallbackNanos(nowNanos) > 0;
    }

    /** Adds what was refunded, and pays what is owed before anything else can be spent. */
    private void readSettlements(HeldLease lease, boolean valid, long nowNanos) {
        if (lease.refunds != null) {
            lease.refunds.age(nowNanos);
            tokens += lease.refunds.creditMicros;
        }
        KeyDemand demand = demand();
        if (demand != null && demand.debtMicros > 0) {
            long paid = valid ? Math.max(0, Math.min(tokens, demand.debtMicros)) : 0;
            if (paid > 0) {
                debit(paid, nowNanos);
                demand.debtMicros -= paid;
                locate();
            }
            tokens -= demand.debtMicros;
        }
    }

    /** Returns the part of the cost that the lease's bucket must bear. */
    private long spendCredit(long costMicros, long nowNanos) {
        HeldLease lease = lease();
        Refunds refunds = lease.refunds;
        if (refunds == null) {
            refunds = new Refunds(nowNanos);
            lease.refunds = refunds;
        }
        if (shard.spending == null) {
            refunds.note(lease.bucket.burst() - leased.tokens, nowNanos);
        }
        long credit = Math.min(costMicros, refunds.creditMicros);
        refunds.creditMicros -= credit;
        return costMicros - credit;
    }

    /** Under an emergency policy, the fallback bucket shadows every change to the lease's. */
    private boolean hasReserve() {
        return shard.fallbackTable != null && allowance.fallback.local == null;
    }

    private HeldLease lease() {
        return busy != null && busy.lease != null ? busy.lease : allowance.standing;
    }

    private @Nullable KeyTable table() {
        return hasAccount() ? null : shard.table;
    }

    private @Nullable KeyTable fallbackTable() {
        return ownFallback() == null ? shard.fallbackTable : null;
    }

    /** Only an account under an emergency policy has one. */
    private @Nullable Bucket ownFallback() {
        return busy == null || busy.lease == null ? null : busy.lease.fallback;
    }
}
