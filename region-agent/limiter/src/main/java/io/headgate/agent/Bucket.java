package io.headgate.agent;

import io.headgate.model.Refill;
import io.headgate.model.Share;
import org.jspecify.annotations.Nullable;

/**
 * A lease as a token bucket, arranged so that any number of keys can share its rate and burst.
 *
 * <p>The bucket counts <em>credit</em>, which grows with refill. A balance is one number, the credit at which it will
 * be full, so a key costs one long and no remainder is ever rounded away. A grant or a cut shifts the credit, which
 * changes every key's balance at once. Credit wraps around; only differences count.
 *
 * <p>An account's bucket is guarded by its shard's lock. A standing bucket is read under any shard's lock, and
 * changed under all of them.
 */
final class Bucket {
    private long rate;
    private long burst;
    private Refill refill = Refill.NONE;
    private long anchorNanos;
    private long anchorCredit;
    private long carry;

    /** The bucket's own balance. For a standing lease it is that of a key that has spent nothing. */
    private long fullAt;

    static long later(long fullAt, long other) {
        return fullAt - other >= 0 ? fullAt : other;
    }

    Bucket copy() {
        Bucket copy = new Bucket();
        copy.rate = rate;
        copy.burst = burst;
        copy.refill = refill;
        copy.anchorNanos = anchorNanos;
        copy.anchorCredit = anchorCredit;
        copy.carry = carry;
        copy.fullAt = fullAt;
        return copy;
    }

    long rate() {
        return rate;
    }

    long burst() {
        return burst;
    }

    long credit(long nowNanos) {
        return anchorCredit + refill.earned(nowNanos - anchorNanos, carry);
    }

    /** The bucket's own balance, no fuller than full. */
    long fullAt(long credit) {
        return later(fullAt, credit);
    }

    void setFullAt(long newFullAt) {
        fullAt = newFullAt;
    }

    /** The tokens of a balance that is not before {@code credit}. */
    long tokens(long balance, long credit) {
        return burst - (balance - credit);
    }

    long tokens(long nowNanos) {
        long credit = credit(nowNanos);
        return Math.max(0, tokens(fullAt(credit), credit));
    }

    Share share(long nowNanos) {
        return new Share(rate, burst, tokens(nowNanos));
    }

    /** The part of one of the keys that share it. */
    Share shareOf(KeyTable table, long key, long nowNanos) {
        long credit = credit(nowNanos);
        return new Share(rate, burst, Math.max(0, tokens(table.fullAt(table.find(key), fullAt(credit)), credit)));
    }

    /** The tokens that every key in the table has. */
    long leastTokens(KeyTable table, long nowNanos) {
        long credit = credit(nowNanos);
        return tokens(table.emptiest(fullAt(credit)), credit);
    }

    /** Forgets the keys in the table that have refilled. */
    void sweep(KeyTable table, long nowNanos) {
        table.sweep(fullAt(credit(nowNanos)));
    }

    Share full() {
        return new Share(rate, burst, burst);
    }

    /** Adds tokens to the key's balance in the table or, without one, to the bucket's own. Returns how many had room. */
    long giveBack(@Nullable KeyTable table, long key, long micros, long nowNanos) {
        long credit = credit(nowNanos);
        if (table != null) {
            return table.lower(key, micros, fullAt(credit));
        }
        long given = Math.min(micros, fullAt(credit) - credit);
        fullAt = fullAt(credit) - given;
        return given;
    }

    /** Takes tokens from every balance, even one that does not have them. */
    void forgo(long micros, long nowNanos) {
        reanchor(nowNanos);
        anchorCredit -= Math.min(burst, micros);
    }

    Refill refill() {
        return refill;
    }

    void add(Share share, long nowNanos) {
        resize(share.rate(), share.burst(), nowNanos);
        anchorCredit -= share.emptyBurst();
    }

    /** Splits off a share. Every balance must have its tokens; those that no longer fit are lost. */
    void cut(Share share, long nowNanos) {
        resize(-share.rate(), -share.burst(), nowNanos);
        anchorCredit += share.emptyBurst();
    }

    /** Books the refill so far, with no loss. Done now and then, so that refill never saturates. */
    void reanchor(long nowNanos) {
        long credit = credit(nowNanos);
        carry = refill.carry(nowNanos - anchorNanos, carry);
        anchorCredit = credit;
        anchorNanos = nowNanos;
        fullAt = fullAt(credit);
    }

    private void resize(long moreRate, long moreBurst, long nowNanos) {
        reanchor(nowNanos);
        burst += moreBurst;
        if (moreRate != 0) {
            rate += moreRate;
            refill = Refill.at(rate);
        }
    }
}
