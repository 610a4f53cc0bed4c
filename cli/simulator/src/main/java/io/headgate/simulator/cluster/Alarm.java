package io.headgate.simulator.cluster;

/** Runs one action at the earliest of the times that it has been set for. */
final class Alarm {
    private final Timeline timeline;
    private final Runnable action;
    private long dueAtNanos = Long.MAX_VALUE;

    Alarm(Timeline timeline, Runnable action) {
        this.timeline = timeline;
        this.action = action;
    }

    void setIn(long nanos) {
        if (nanos >= dueAtNanos - timeline.nowNanos()) {
            return;
        }
        long at = timeline.nowNanos() + Math.max(0, nanos);
        dueAtNanos = at;
        timeline.at(at, () -> {
            if (dueAtNanos == at) {
                dueAtNanos = Long.MAX_VALUE;
                action.run();
            }
        });
    }
}
