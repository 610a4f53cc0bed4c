package io.headgate.core;

import java.util.concurrent.TimeUnit;

/**
 * One instant on the ledger's two clocks.
 *
 * @param ledgerNanos ledger time, which stands still in an election
 * @param calendarNanos nanos since the Unix epoch. It follows the leader's wall clock but never goes back, and only
 *     fixed windows use it
 */
record Moment(long ledgerNanos, long calendarNanos) {
    /** A calendar that is ahead of the wall clock runs a twentieth slow until they meet, so that windows still turn. */
    private static final int SLOWING_PART = 20;

    /** The moment at a later ledger time, for a leader with that wall clock. */
    Moment advancedTo(long laterNanos, long wallMillis) {
        long elapsed = Math.max(0, laterNanos - ledgerNanos);
        return new Moment(
                ledgerNanos + elapsed,
                Math.max(TimeUnit.MILLISECONDS.toNanos(wallMillis), calendarNanos + elapsed - elapsed / SLOWING_PART));
    }
}
