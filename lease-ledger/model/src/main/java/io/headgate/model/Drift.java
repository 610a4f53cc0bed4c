package io.headgate.model;

/** The margins that keep the ceiling on monotonic clocks that run up to 0.1% fast or slow. */
public final class Drift {
    public static final long MAX_PPM = 1_000;

    static final long MILLION = 1_000_000;

    private Drift() {}

    /** How long a holder may use a lease, on its own clock, from the moment it sent the heartbeat. */
    public static long validForNanos(long leaseNanos) {
        // The holder's clock may be slow while the ledger's is fast.
        return Units.scale(leaseNanos, MILLION - MAX_PPM, MILLION + MAX_PPM);
    }

    /** How long to wait on a clock that may be fast, to be sure that so much time has passed. */
    public static long surelyPassedNanos(long nanos) {
        return nanos + nanos / MILLION * MAX_PPM + MAX_PPM;
    }
}
