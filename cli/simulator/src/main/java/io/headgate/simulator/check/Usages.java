package io.headgate.simulator.check;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.LongUnaryOperator;

/** Windows and concurrency limits: each admission counts against the limit until some time, and then not at all. */
final class Usages implements Books {
    private record Counted(long untilNanos, int limiter, long cost) {}

    private final long limit;
    private final LongUnaryOperator countsUntil;
    private final long[] used;
    private final PriorityQueue<Counted> counted =
            new PriorityQueue<>(2, Comparator.comparingLong(Counted::untilNanos));

    /** The latest entry of each limiter, which admissions that count until the same time are added to. */
    private final long[] openUntilNanos;

    private final long[] openCost;
    private long nowNanos = Long.MIN_VALUE;

    Usages(long limit, int limiters, LongUnaryOperator countsUntil) {
        this.limit = limit;
        this.countsUntil = countsUntil;
        this.used = new long[limiters];
        this.openUntilNanos = new long[limiters];
        this.openCost = new long[limiters];
    }

    @Override
    public Usages at(long nanos) {
        if (nanos < nowNanos) {
            throw new IllegalArgumentException("the time " + nanos + " is before " + nowNanos);
        }
        nowNanos = nanos;
        for (Counted first = counted.peek(); first != null && first.untilNanos() <= nanos; first = counted.peek()) {
            used[first.limiter()] -= counted.remove().cost();
        }
        for (int limiter = 0; limiter < used.length; limiter++) {
            if (openUntilNanos[limiter] <= nanos) {
                used[limiter] -= openCost[limiter];
                openCost[limiter] = 0;
            }
        }
        return this;
    }

    @Override
    public boolean fits(int limiter, long cost) {
        return cost <= limit - used[limiter];
    }

    @Override
    public void charge(int limiter, long cost) {
        long untilNanos = countsUntil.applyAsLong(nowNanos);
        if (untilNanos != openUntilNanos[limiter] && openCost[limiter] > 0) {
            counted.add(new Counted(openUntilNanos[limiter], limiter, openCost[limiter]));
            openCost[limiter] = 0;
        }
        openUntilNanos[limiter] = untilNanos;
        openCost[limiter] += cost;
        used[limiter] = Math.addExact(used[limiter], cost);
    }

    @Override
    public double overshoot(int limiter) {
        return used[limiter] - limit;
    }

    @Override
    public boolean isClear() {
        return Arrays.stream(used).allMatch(cost -> cost == 0);
    }
}
