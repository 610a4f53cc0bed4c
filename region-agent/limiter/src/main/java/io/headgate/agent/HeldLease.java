package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.stream.ReturnTotals;

/** A holder's side of one lease. The control thread owns it; decisions use its bucket and its tokens in transit. */
final class HeldLease {
    final AccountId account;
    final Bucket bucket = new Bucket();

    /** Zero while the ledger has no lease here. */
    long id;

    ReturnTotals returned = ReturnTotals.NONE;
    long confirmedSerial;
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

    /** The bucket shrinks before anyone is told, so the ledger never counts less than can be spent. */
    void cut(Share share, long nowNanos) {
        bucket.cut(share, nowNanos);
        returned = returned.plus(share);
        long inTransit = tokensInTransit + share.tokens();
        tokensInTransit = Math.min(Units.MAX_BURST_MICROS, inTransit);
    }
}
