package io.headgate.agent;

/** When the heartbeat that last renewed a holder's leases was sent. The control thread writes; every decision reads. */
final class Validity {
    private static final long LONG_AGO_NANOS = 1L << 61;

    private volatile long renewalSentAtNanos;
    private long voidBeforeNanos;

    Validity(long nowNanos) {
        renewalSentAtNanos = nowNanos - LONG_AGO_NANOS;
        voidBeforeNanos = nowNanos;
    }

    /** Counted from sending, never from receipt: the ledger's count may have begun at any moment in between. */
    void renewed(long sentAtNanos) {
        if (sentAtNanos - voidBeforeNanos >= 0 && sentAtNanos - renewalSentAtNanos > 0) {
            renewalSentAtNanos = sentAtNanos;
        }
    }

    /** Stops all leases until a heartbeat sent after now is acknowledged. */
    void revoke(long nowNanos) {
        renewalSentAtNanos = nowNanos - LONG_AGO_NANOS;
        voidBeforeNanos = nowNanos + 1;
    }

    /** The time left of leases that are valid for so long; zero or less once they have lapsed. */
    long leftNanos(long validForNanos, long nowNanos) {
        return validForNanos - (nowNanos - renewalSentAtNanos);
    }
}
