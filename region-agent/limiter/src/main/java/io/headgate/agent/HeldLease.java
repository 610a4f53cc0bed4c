package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.stream.ReturnTotals;
import org.jspecify.annotations.Nullable;

/** A holder's side of one lease. The control thread owns it; decisions use its bucket and its tokens in transit. */
final class HeldLease {
    final AccountId account;
    final Bucket bucket = new Bucket();

    /** The lease together with the emergency reserve, if the policy has one. See {@link Reserve}. */
    @Nullable
    Bucket fallback;

    /** Zero while the ledger has no lease here. */
    long id;

    ReturnTotals returned = ReturnTotals.NONE;
    long confirmedSerial;

    /** Under a quota, burst that may not be spent, and is to be returned once it has filled. */
    long owedMicros;

    /** For an account, what was spare elsewhere when last heard. It only informs callers. */
    long lastSpareMicros;

    /** Set once an account's lease has been debited. */
    @Nullable
    Refunds refunds;

    long returnSentAtNanos;

    /** Tokens that have been cut, and that the leader may still think are here. */
    volatile long tokensInTransit;

    HeldLease(AccountId account) {
        this.account = account;
    }

    boolean isConfirmed() {
        return confirmedSerial >= returned.serial();
    }

    /** Starts the totals afresh if the ledger has begun another lease, or ended this one. */
    void identify(long leaseId) {
        if (id != leaseId) {
            id = leaseId;
            returned = ReturnTotals.NONE;
            confirmedSerial = 0;
            tokensInTransit = 0;
        }
    }

    void grow(Share share, long nowNanos) {
        bucket.add(share, nowNanos);
        if (fallback != null) {
            fallback.add(share, nowNanos);
        }
    }

    /** {@code lapsedNanos} is for how long the lease has not been valid. */
    void shrink(Share share, long lapsedNanos, long nowNanos) {
        bucket.cut(share, nowNanos);
        if (fallback != null) {
            // The ledger may have given this rate to another holder since the lapse, so it has armed nothing here.
            fallback.forgo(Refill.at(share.rate()).earned(lapsedNanos, 0), nowNanos);
            fallback.cut(share, nowNanos);
        }
    }

    Share size() {
        return new Share(bucket.rate(), bucket.burst(), 0);
    }

    long usableBurst() {
        return bucket.burst() - owedMicros;
    }

    void reanchor(long nowNanos) {
        bucket.reanchor(nowNanos);
        if (fallback != null) {
            fallback.reanchor(nowNanos);
        }
    }

    /** Call it after {@link #shrink}, so that the ledger never counts less than can be spent. */
    void noteCut(Share share, long cutAtNanos) {
        returned = returned.plus(share, cutAtNanos);
        long inTransit = tokensInTransit + share.tokens();
        tokensInTransit = Math.min(Units.MAX_BURST_MICROS, inTransit);
    }
}
