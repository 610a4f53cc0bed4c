package io.headgate.agent;

import io.netty.util.collection.LongObjectHashMap;
import java.util.Collection;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One slice of a policy's keys, and the lock for all of their state. */
final class Shard extends SpinLock {
    final KeyTable table;

    /** The keys' balances in the standing fallback bucket, if the policy has one. */
    @Nullable
    KeyTable fallbackTable;

    /** Set under a quota. */
    @Nullable
    Spending spending;

    private @Nullable LongObjectHashMap<BusyKey> busyKeys;

    Shard(int maxKeys) {
        table = new KeyTable(maxKeys);
    }

    /** Runs the action under the lock, with a reading of the clock taken under it too. */
    void locked(LongSupplier clock, LongConsumer action) {
        lock();
        try {
            action.accept(clock.getAsLong());
        } finally {
            unlock();
        }
    }

    @Nullable
    BusyKey busy(long key) {
        return busyKeys == null ? null : busyKeys.get(key);
    }

    boolean hasAccount(long key) {
        BusyKey busy = busy(key);
        return busy != null && busy.lease != null;
    }

    /** Adds tokens to the key's lease, or to its slice of the standing one. Returns how many had room. */
    long giveBack(Bucket standing, long key, long micros, long nowNanos) {
        BusyKey busy = busy(key);
        return busy != null && busy.lease != null
                ? busy.lease.bucket.giveBack(null, key, micros, nowNanos)
                : standing.giveBack(table, key, micros, nowNanos);
    }

    void catchUpAll(long nowNanos) {
        if (spending != null) {
            spending.catchUpAll(nowNanos);
        }
    }

    BusyKey makeBusy(Allowance allowance, long key) {
        BusyKey busy = busy(key);
        if (busy == null) {
            busy = new BusyKey(allowance, this, key);
            busyKeys = busyKeys == null ? new LongObjectHashMap<>() : busyKeys;
            busyKeys.put(key, busy);
        }
        return busy;
    }

    void dropIfUnused(BusyKey busy) {
        if (busyKeys != null && busy.lease == null && busy.demand == null) {
            busyKeys.remove(busy.key);
            busyKeys = busyKeys.isEmpty() ? null : busyKeys;
        }
    }

    Collection<BusyKey> busyKeys() {
        return busyKeys == null ? List.of() : busyKeys.values();
    }
}
