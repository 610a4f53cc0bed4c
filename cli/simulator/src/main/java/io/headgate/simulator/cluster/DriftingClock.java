package io.headgate.simulator.cluster;

/** One machine's monotonic clock: it starts anywhere, and runs fast or slow by so many parts per million. */
final class DriftingClock {
    private static final long MILLION = 1_000_000;

    private final Timeline timeline;
    private long baseTrueNanos;
    private long baseNanos;
    private long driftPpm;

    DriftingClock(Timeline timeline, long originNanos) {
        this.timeline = timeline;
        this.baseTrueNanos = timeline.nowNanos();
        this.baseNanos = originNanos;
    }

    long nanos() {
        long elapsed = timeline.nowNanos() - baseTrueNanos;
        return baseNanos
                + elapsed
                + (driftPpm == 0 ? 0 : elapsed / MILLION * driftPpm + elapsed % MILLION * driftPpm / MILLION);
    }

    void setDrift(long ppm) {
        baseNanos = nanos();
        baseTrueNanos = timeline.nowNanos();
        driftPpm = ppm;
    }

    /** Goes on from an earlier reading, as after a suspend of the host. */
    void resumeFrom(long nanos) {
        baseNanos = nanos;
        baseTrueNanos = timeline.nowNanos();
    }
}
