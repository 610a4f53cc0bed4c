package io.headgate.agent;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Window;
import io.headgate.model.stream.Comeback;

/** A fixed window: everything comes back when the calendar reaches the next one. It never goes back to an earlier one. */
final class WindowSpending implements Spending {
    private final Shard shard;
    private final Bucket standing;
    private final Calendar calendar;
    private Window window;
    private long startNanos;
    private long endNanos;

    /** On the monotonic clock: what was spent before this no longer counts. */
    private long sinceNanos;

    WindowSpending(Shard shard, Bucket standing, Calendar calendar, Window window) {
        this.shard = shard;
        this.standing = standing;
        this.calendar = calendar;
        this.window = window;
    }

    /** The start of the window that this shard's balances are of. */
    long startNanos() {
        return startNanos;
    }

    @Override
    public void catchUp(long key, long nowNanos) {
        catchUpAll(nowNanos);
    }

    @Override
    public void catchUpAll(long nowNanos) {
        if (calendar.at(nowNanos) >= endNanos) {
            enter(calendar.at(nowNanos));
            forget(nowNanos);
            for (BusyKey busy : shard.busyKeys()) {
                busy.beginWindow(nowNanos);
            }
        }
    }

    @Override
    public boolean hasRoomFor(long key) {
        return true;
    }

    @Override
    public void record(long key, long micros, long nowNanos) {}

    @Override
    public long strike(long key, long micros, long spentAtNanos) {
        return spentAtNanos - sinceNanos >= 0 ? micros : 0;
    }

    @Override
    public long nanosUntilBack(long key, long micros, long nowNanos) {
        return Math.max(0, endNanos - calendar.at(nowNanos));
    }

    @Override
    public Comeback comeback(long key, long nowNanos) {
        return Comeback.allIn(nanosUntilBack(key, 0, nowNanos));
    }

    @Override
    public void revise(Policy policy, long nowNanos) {
        catchUpAll(nowNanos);
        Window next = ((Algorithm.FixedWindow) policy.algorithm()).window();
        if (!next.equals(window)) {
            window = next;
            enter(Math.max(startNanos, calendar.at(nowNanos)));
        }
    }

    @Override
    public void forget(long nowNanos) {
        shard.table.clear(standing.credit(nowNanos));
        sinceNanos = nowNanos;
    }

    private void enter(long calendarNanos) {
        startNanos = window.startNanos(calendarNanos);
        endNanos = window.endNanos(calendarNanos);
    }
}
