package io.headgate.agent;

import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;
import org.jspecify.annotations.Nullable;

/** A key that has an account, or that this holder is asking about. Guarded by its shard's lock. */
final class BusyKey {
    final Allowance allowance;
    final Shard shard;
    final long key;

    /** Set while the key has an account, even if this holder has none of it: the template must not serve the key. */
    @Nullable
    HeldLease lease;

    /** Set while the key has had requests here lately. */
    @Nullable
    KeyDemand demand;

    BusyKey(Allowance allowance, Shard shard, long key) {
        this.allowance = allowance;
        this.shard = shard;
        this.key = key;
    }

    /** What this holder has for the key, from its account or from the template. */
    Share held(long nowNanos) {
        return lease != null ? lease.bucket.share(nowNanos) : allowance.standingShare(shard, key, nowNanos);
    }

    /** When the burst that it has spent here will fill, under a quota. */
    Comeback comeback(long nowNanos) {
        return shard.spending == null ? Comeback.NONE : shard.spending.comeback(key, nowNanos);
    }

    /** The key as the leader should see it, where no requests have been measured. */
    Demand describeQuietly(long rate, long nowNanos) {
        return new Demand(
                allowance.standing.account.withKey(key),
                "",
                rate,
                0,
                0,
                0,
                held(nowNanos).emptyBurst(),
                owedMicros(),
                comeback(nowNanos),
                Demand.Pressure.EASY,
                0);
    }

    long owedMicros() {
        return (lease != null ? lease : allowance.standing).owedMicros;
    }

    /** Gives it the tokens that are due back, pays its debt with them, and returns what is owed to the ledger. */
    void catchUp(long nowNanos) {
        if (shard.spending != null || (demand != null && demand.debtMicros > 0)) {
            Purse purse = new Purse(allowance, key);
            purse.locate();
            purse.read(nowNanos);
        }
        if (lease != null) {
            lease.reanchor(nowNanos);
            allowance.payOwed(lease, nowNanos);
        }
    }

    /** Nothing of the fixed window before counts any longer. */
    void beginWindow(long nowNanos) {
        if (lease != null) {
            lease.bucket.giveBack(null, key, Units.MAX_BURST_MICROS, nowNanos);
            lease.refunds = null;
            lease.lastSpareMicros = Math.max(0, allowance.limit.burst() - lease.usableBurst());
        }
        if (demand != null) {
            demand.debtMicros = 0;
            demand.expect(null, nowNanos);
        }
    }
}
