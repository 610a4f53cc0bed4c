package io.headgate.agent;

import io.headgate.model.Drift;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Comeback;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;

/** A sliding window or a concurrency limit: each key has a log of its debits, which come back one period later. */
final class LoggedSpending implements Spending {
    /**
     * A sliding window up to this limit is exact. Above it, debits count from the end of one of this many slots of the
     * window, which bounds the log.
     */
    static final int SLOTS = 200;

    private final Shard shard;
    private final Bucket standing;
    private LongObjectHashMap<DebitLog> logs = new LongObjectHashMap<>(0);
    private long periodNanos;
    private long slotNanos = 1;
    private long sinceNanos;

    LoggedSpending(Shard shard, Bucket standing) {
        this.shard = shard;
        this.standing = standing;
    }

    @Override
    public void catchUp(long key, long nowNanos) {
        DebitLog log = logs.get(key);
        if (log != null) {
            giveBack(key, log, nowNanos);
        }
    }

    @Override
    public void catchUpAll(long nowNanos) {
        LongObjectHashMap<DebitLog> kept = new LongObjectHashMap<>(0);
        for (LongObjectMap.PrimitiveEntry<DebitLog> entry : logs.entries()) {
            giveBack(entry.key(), entry.value(), nowNanos);
            if (!entry.value().isEmpty()) {
                kept.put(entry.key(), entry.value());
            }
        }
        logs = kept;
    }

    /** A log cannot be evicted: the key would come back with tokens that it has spent. */
    @Override
    public boolean hasRoomFor(long key) {
        return shard.table.canTrack(logs.size() + 1) || logs.containsKey(key) || shard.hasAccount(key);
    }

    @Override
    public void record(long key, long micros, long nowNanos) {
        DebitLog log = logs.get(key);
        if (log == null) {
            log = new DebitLog();
            logs.put(key, log);
        }
        log.add(nowNanos + Math.floorMod(-nowNanos, slotNanos), micros);
    }

    @Override
    public long strike(long key, long micros, long spentAtNanos) {
        DebitLog log = logs.get(key);
        return log == null || spentAtNanos - sinceNanos < 0 ? 0 : log.strike(spentAtNanos, slotNanos, micros);
    }

    @Override
    public long nanosUntilBack(long key, long micros, long nowNanos) {
        DebitLog log = logs.get(key);
        return log == null ? Long.MAX_VALUE : log.nanosUntilAged(micros, nowNanos - periodNanos);
    }

    @Override
    public Comeback comeback(long key, long nowNanos) {
        DebitLog log = logs.get(key);
        return log == null ? Comeback.NONE : log.comeback(nowNanos - periodNanos);
    }

    @Override
    public void revise(Policy policy, long nowNanos) {
        if (periodNanos == 0) {
            sinceNanos = nowNanos;
        }
        Algorithm.Quota quota = (Algorithm.Quota) policy.algorithm();
        periodNanos = Drift.surelyPassedNanos(quota.period().toNanos());
        slotNanos = quota instanceof Algorithm.SlidingWindow && policy.burstTokens() > SLOTS ? periodNanos / SLOTS : 1;
    }

    @Override
    public void forget(long nowNanos) {
        logs = new LongObjectHashMap<>(0);
        shard.table.clear(standing.credit(nowNanos));
        sinceNanos = nowNanos + 1;
    }

    private void giveBack(long key, DebitLog log, long nowNanos) {
        long micros = log.dropUpTo(nowNanos - periodNanos);
        if (micros > 0) {
            shard.giveBack(standing, key, micros, nowNanos);
        }
    }
}
