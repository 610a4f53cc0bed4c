package io.headgate.simulator.cluster;

import java.time.Duration;
import java.util.PriorityQueue;

/** True time, and the actions that are due in it. Actions due at the same instant run in the order given. */
public final class Timeline {
    private record Action(long atNanos, long order, Runnable run) implements Comparable<Action> {
        @Override
        public int compareTo(Action other) {
            return atNanos != other.atNanos ? Long.compare(atNanos, other.atNanos) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Action> actions = new PriorityQueue<>();
    private long nowNanos;
    private long added;
    private long originNanos;

    public long nowNanos() {
        return nowNanos;
    }

    /** True wall-clock time. It starts at the Unix epoch unless it is set. */
    public long wallNanos() {
        return originNanos + nowNanos;
    }

    public void setWallNanos(long nanos) {
        originNanos = nanos - nowNanos;
    }

    public void at(long nanos, Runnable action) {
        actions.add(new Action(Math.max(nanos, nowNanos), added++, action));
    }

    public void after(long nanos, Runnable action) {
        at(nowNanos + nanos, action);
    }

    public void runUntil(long nanos) {
        for (Action next = actions.peek(); next != null && next.atNanos() <= nanos; next = actions.peek()) {
            actions.remove();
            nowNanos = next.atNanos();
            next.run().run();
        }
        nowNanos = Math.max(nowNanos, nanos);
    }

    public void runFor(Duration duration) {
        runUntil(nowNanos + duration.toNanos());
    }
}
