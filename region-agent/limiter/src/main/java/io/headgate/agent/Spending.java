package io.headgate.agent;

import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Comeback;

/**
 * Gives back the tokens that one shard's keys have spent of a quota, each when it is due. The balances themselves are
 * in buckets that have no rate. Guarded by the shard's lock.
 */
interface Spending {
    /** Call it before reading the key's balance. */
    void catchUp(long key, long nowNanos);

    void catchUpAll(long nowNanos);

    /** Whether a debit for the key could be recorded. */
    boolean hasRoomFor(long key);

    void record(long key, long micros, long nowNanos);

    /** Strikes out tokens that were spent at that time, and returns how many of them still counted. */
    long strike(long key, long micros, long spentAtNanos);

    /** How long until so many of the key's tokens have come back here, or Long.MAX_VALUE. */
    long nanosUntilBack(long key, long micros, long nowNanos);

    Comeback comeback(long key, long nowNanos);

    /** The limit or the period has changed. */
    void revise(Policy policy, long nowNanos);

    /** The leases are gone, and the ledger counts them as spent. */
    void forget(long nowNanos);
}
