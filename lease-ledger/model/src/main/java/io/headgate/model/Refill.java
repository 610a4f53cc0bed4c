package io.headgate.model;

import java.math.BigInteger;

/**
 * Turns elapsed time into micros at one rate, slowed so that a fast clock cannot refill above that rate. It is a
 * 63-bit fixed-point multiplication: no division or allocation, and always rounded down.
 */
public final class Refill {
    /** More than any burst, and small enough that sums of a few of them cannot overflow. */
    public static final long SATURATED = 1L << 61;

    /** Covers the one micro by which a carried fraction can bring a token forward in each share. */
    private static final long ROUNDING_PPM = 100;

    private static final BigInteger SLOWED_DAY = BigInteger.valueOf(Units.NANOS_PER_DAY / Drift.MILLION)
            .multiply(BigInteger.valueOf(Drift.MILLION + Drift.MAX_PPM + ROUNDING_PPM));

    public static final Refill NONE = new Refill(0);

    private final long wholePerNano;
    private final long fractionPerNano;
    private final long saturatedAfterNanos;
    private final double microsPerNano;

    private Refill(long rate) {
        BigInteger perNano = BigInteger.valueOf(rate).shiftLeft(63).divide(SLOWED_DAY);
        wholePerNano = perNano.shiftRight(63).longValue();
        fractionPerNano = perNano.longValue() & Long.MAX_VALUE;
        saturatedAfterNanos = SATURATED / (wholePerNano + 1);
        microsPerNano = perNano.doubleValue() / 0x1p63;
    }

    public static Refill at(long rate) {
        return rate == 0 ? NONE : new Refill(rate);
    }

    /** The micros earned in {@code nanos}, starting from the fraction {@code carry}. Neither it nor the time counts past {@link #SATURATED}. */
    public long earned(long nanos, long carry) {
        long elapsed = clamp(nanos);
        long carriedOver = (((elapsed * fractionPerNano) & Long.MAX_VALUE) + carry) >>> 63;
        return elapsed * wholePerNano + Math.multiplyHigh(elapsed << 1, fractionPerNano) + carriedOver;
    }

    /** The fraction of a micro, in units of 2^-63, that {@link #earned} leaves over. */
    public long carry(long nanos, long carry) {
        return (clamp(nanos) * fractionPerNano + carry) & Long.MAX_VALUE;
    }

    /** A time after which {@code micros} have surely been earned, or Long.MAX_VALUE if they never will. */
    public long nanosToEarn(long micros) {
        return nanosToEarnWith(NONE, micros);
    }

    /** The same, for this refill and another together. */
    public long nanosToEarnWith(Refill other, long micros) {
        return micros <= 0 ? 0 : (long) (micros / (microsPerNano + other.microsPerNano) * (1 + 1e-12) + 1);
    }

    private long clamp(long nanos) {
        return Math.max(0, Math.min(nanos, saturatedAfterNanos));
    }
}
