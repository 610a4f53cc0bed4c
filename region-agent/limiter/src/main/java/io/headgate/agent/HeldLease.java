package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.stream.ReturnTotals;

/** A holder's side of one lease. The control thread owns everything but the bucket. */
final class HeldLease {
    final AccountId account;
    final Bucket bucket = new Bucket();

    /** Zero while the ledger has no lease here. */
    long id;

    ReturnTotals returned = ReturnTotals.NONE;
    long confirmedSerial;
    long returnSentAtNanos;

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
        }
    }

    /** The bucket shrinks before anyone is told, so the ledger never counts less than can be spent. */
    void cut(Share share, long nowNanos) {
        bucket.cut(share, nowNanos);
        returned = returned.plus(share);
    }
}
