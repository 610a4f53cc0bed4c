package io.headgate.agent;

import io.headgate.model.Share;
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
}
