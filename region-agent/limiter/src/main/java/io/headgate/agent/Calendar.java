package io.headgate.agent;

import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;

/**
 * The cluster's calendar time, for fixed windows. It is this host's wall clock only as far as the leader's stamps bear
 * that out, so a wrong clock here moves a window's boundary by at most a round trip. The control thread writes; every
 * decision may read.
 */
final class Calendar {
    /** The ledger allows for this much when it frees a lease. */
    private static final long MOST_AHEAD_NANOS = 500_000_000;

    private volatile long offsetNanos;
    private boolean heard;

    long at(long nowNanos) {
        return nowNanos + offsetNanos;
    }

    /** Call it before applying the update: a share that is full in one window may have been spent in the one before. */
    void hear(LeaderMessage.Update update, long wallNanos, long nowNanos) {
        long stamp = update.calendarNanos();
        long own = Math.min(wallNanos, stamp + MOST_AHEAD_NANOS);
        long time = heard ? Math.max(stamp, at(nowNanos)) : stamp;
        for (Event event : update.events()) {
            if (event instanceof Event.Renewed renewed) {
                // The stamp was taken after that heartbeat was sent.
                time = Math.min(Math.max(time, own), stamp + Math.max(0, nowNanos - renewed.sentAtNanos()));
            }
        }
        heard = true;
        offsetNanos = time - nowNanos;
    }
}
