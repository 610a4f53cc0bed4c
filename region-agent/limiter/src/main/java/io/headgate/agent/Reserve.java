package io.headgate.agent;

/**
 * A holder's part of its region's emergency reserve under one policy. Control thread only, under the locks of the
 * leases concerned.
 *
 * <p>Each lease has a second, <em>fallback</em> bucket that is larger by the reserve, and gets the same refill, grants,
 * cuts and debits. What it holds beyond the lease is the key's armed reserve. So the reserve is re-armed by exactly the
 * refill that the lease had no room for, and by nothing else. As the leases lapse, the holder gives them up; that leaves
 * each fallback bucket with no rate and at most the reserve, and emergency decisions spend from it.
 */
final class Reserve {
    private Reserve() {}

    /** Gives a key's new account a copy of the key's balance in the standing fallback bucket. */
    static void fork(Bucket standing, KeyTable table, HeldLease lease, long nowNanos) {
        long key = lease.account.key();
        int index = table.find(key);
        lease.fallback = standing.copy();
        lease.fallback.setFullAt(table.fullAt(index, standing.fullAt(standing.credit(nowNanos))));
        table.remove(index);
    }

    /** Puts a key back on the template with no more of the reserve than its account had. */
    static void close(Bucket standing, KeyTable table, HeldLease lease, long standingTokens, long nowNanos) {
        long key = lease.account.key();
        Balance balance = new Balance();
        balance.locate(table, key);
        balance.read(standing, table, nowNanos);
        long excess = balance.tokens - standingTokens - armed(lease, nowNanos);
        if (excess > 0) {
            balance.debit(standing, table, key, excess, nowNanos);
        }
    }

    /** The reserve that an account's key has here. */
    static long armed(HeldLease lease, long nowNanos) {
        return lease.fallback == null
                ? 0
                : Math.max(0, lease.fallback.tokens(nowNanos) - lease.bucket.tokens(nowNanos));
    }
}
