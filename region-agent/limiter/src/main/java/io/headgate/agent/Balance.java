package io.headgate.agent;

import org.jspecify.annotations.Nullable;

/** A cursor on one key's tokens in one bucket: found, read and then debited under the key's shard's lock. */
final class Balance {
    long tokens;
    private long credit;
    private long fullAt;
    private int index;

    /** Finds the key in the table. Apart from {@link #read}, so that the cache misses of several tables overlap. */
    void locate(KeyTable table, long key) {
        index = table.find(key);
    }

    /** {@code table} is null if the bucket is the key's own. */
    void read(Bucket bucket, @Nullable KeyTable table, long nowNanos) {
        credit = bucket.credit(nowNanos);
        fullAt = table == null ? bucket.fullAt(credit) : table.fullAt(index, bucket.fullAt(credit));
        tokens = bucket.tokens(fullAt, credit);
    }

    /** Returns for how long the key has been emptier than the bucket that it shares, or -1 if it has its own. */
    long debit(Bucket bucket, @Nullable KeyTable table, long key, long costMicros, long nowNanos) {
        tokens -= costMicros;
        fullAt += costMicros;
        if (table == null) {
            bucket.setFullAt(fullAt);
            return -1;
        }
        return nowNanos - table.put(index, key, fullAt, bucket.fullAt(credit), nowNanos);
    }

    /** What the key itself has taken from a shared bucket and not yet got back. */
    long spentMicros(Bucket bucket, KeyTable table) {
        return fullAt - table.untrackedFullAt(bucket.fullAt(credit));
    }
}
