package io.headgate.agent;

import io.headgate.model.Units;

/**
 * Estimates one key's demand over its last few hundred requests. Demand is zero once the key has been silent for
 * much longer than is usual for it, so a shift of steady traffic shows at once while batches do not look like one.
 */
final class DemandMeter {
    private static final int WINDOW_REQUESTS = 200;
    private static final long WINDOW_NANOS = 600_000_000;
    private static final long SHORTEST_SPAN_NANOS = 100_000_000;
    private static final long LEAST_PATIENCE_NANOS = 150_000_000;
    private static final long DOUBT_NANOS = 3_000_000_000L;
    private static final int DOUBT_REQUESTS = 40;

    /** So many evenly spread requests, three times as far apart as usual, are a drop in demand and no accident. */
    private static final int RECENT_REQUESTS = 16;

    private static final int DROP_FACTOR = 3;

    private final long memoryNanos;
    private double micros;
    private long spanNanos;
    private long requests;
    private long lastAtNanos;
    private long longestGapNanos;
    private long longestEarlierGapNanos;
    private int recentRequests;
    private long recentSpanNanos;
    private long longestRecentGapNanos;

    /** A silence longer than {@code memoryNanos} starts the estimate afresh. */
    DemandMeter(long memoryNanos, long nowNanos) {
        this.lastAtNanos = nowNanos;
        this.memoryNanos = memoryNanos;
    }

    /** Takes over what is known of the requests that came before the meter was made. */
    void seed(long spentMicros, long costMicros, long overNanos, long nowNanos) {
        micros = spentMicros;
        requests = Math.max(1, Math.min(WINDOW_REQUESTS, spentMicros / costMicros));
        spanNanos = (long) (overNanos * Math.min(1, (double) requests * costMicros / spentMicros));
        micros = Math.min(micros, (double) requests * costMicros);
        lastAtNanos = nowNanos;
    }

    /** A request that has waited is counted already, unless it began its wait under another key or policy. */
    void note(long costMicros, boolean isNew, long nowNanos) {
        if (!isNew && requests > 0) {
            return;
        }
        long gap = nowNanos - lastAtNanos;
        if (requests == 0 || gap > memoryNanos) {
            micros = 0;
            spanNanos = 0;
            requests = 0;
            longestGapNanos = 0;
            longestEarlierGapNanos = 0;
        } else {
            spanNanos += gap;
            longestGapNanos = Math.max(longestGapNanos, gap);
        }
        micros += costMicros;
        requests++;
        lastAtNanos = nowNanos;
        noticeDrop(requests == 1 ? 0 : gap);
        if (spanNanos > WINDOW_NANOS
                && spanNanos > 8 * longestGapNanos
                && (requests > WINDOW_REQUESTS || spanNanos > 8 * memoryNanos)) {
            long kept = (requests + 1) / 2;
            micros = micros * kept / requests;
            spanNanos = (long) ((double) spanNanos * kept / requests);
            requests = kept;
            longestEarlierGapNanos = longestGapNanos;
            longestGapNanos = 0;
        }
    }

    private void noticeDrop(long gapNanos) {
        recentSpanNanos += gapNanos;
        longestRecentGapNanos = Math.max(longestRecentGapNanos, gapNanos);
        if (++recentRequests < RECENT_REQUESTS) {
            return;
        }
        if (requests >= WINDOW_REQUESTS / 2
                && recentSpanNanos > Math.max(SHORTEST_SPAN_NANOS, DROP_FACTOR * longestRecentGapNanos)
                && recentSpanNanos / RECENT_REQUESTS
                        > DROP_FACTOR * ((spanNanos - recentSpanNanos) / (requests - RECENT_REQUESTS))) {
            micros = micros * RECENT_REQUESTS / requests;
            requests = RECENT_REQUESTS;
            spanNanos = recentSpanNanos;
        }
        recentRequests = 0;
        recentSpanNanos = 0;
        longestRecentGapNanos = 0;
    }

    /** In micros a day. */
    long rate(long nowNanos) {
        long silence = nowNanos - lastAtNanos;
        if (requests == 0 || silence >= patienceNanos()) {
            return 0;
        }
        return Math.max(1, (long) (micros * Units.NANOS_PER_DAY / Math.max(SHORTEST_SPAN_NANOS, spanNanos + silence)));
    }

    long requests() {
        return requests;
    }

    long usualCostMicros() {
        return Math.min(Units.MAX_BURST_MICROS, Math.round(micros / Math.max(1, requests)));
    }

    long patienceNanos() {
        long usual = requests < 2
                ? 0
                : Math.max(2 * Math.max(longestGapNanos, longestEarlierGapNanos), 8 * (spanNanos / (requests - 1)));
        return Math.min(memoryNanos, Math.max(Math.max(LEAST_PATIENCE_NANOS, doubtNanos()), usual));
    }

    /** A few requests close together say little of the silence that is usual. */
    private long doubtNanos() {
        return DOUBT_NANOS / DOUBT_REQUESTS * Math.max(0, DOUBT_REQUESTS - requests);
    }

    long idleAtNanos() {
        return lastAtNanos + patienceNanos();
    }

    long forgottenAtNanos() {
        return lastAtNanos + memoryNanos;
    }
}
