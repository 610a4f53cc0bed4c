package io.headgate.model;

import java.math.BigInteger;

/**
 * The integer units of every share. Tokens and burst are in millionths of a token ("micros"). Rates are in micros a
 * day, which is exact for any rate per second, minute, hour or day.
 */
public final class Units {
    public static final long MICROS_PER_TOKEN = 1_000_000;
    public static final long NANOS_PER_DAY = 86_400_000_000_000L;
    public static final long MAX_BURST_TOKENS = 1_000_000_000_000L;
    public static final long MAX_TOKENS_PER_SECOND = 100_000_000;
    public static final long MAX_BURST_MICROS = MAX_BURST_TOKENS * MICROS_PER_TOKEN;
    public static final long MAX_RATE = MAX_TOKENS_PER_SECOND * MICROS_PER_TOKEN * 86_400;

    private static final BigInteger MAX_LONG = BigInteger.valueOf(Long.MAX_VALUE);

    private Units() {}

    /** Returns {@code value * numerator / denominator}, rounded down and at most Long.MAX_VALUE. None is negative. */
    public static long scale(long value, long numerator, long denominator) {
        long low = value * numerator;
        if (low >= 0 && Math.multiplyHigh(value, numerator) == 0) {
            return low / denominator;
        }
        return BigInteger.valueOf(value)
                .multiply(BigInteger.valueOf(numerator))
                .divide(BigInteger.valueOf(denominator))
                .min(MAX_LONG)
                .longValue();
    }

    /** The sum of two amounts, and at most the largest burst. */
    public static long plus(long micros, long moreMicros) {
        return Math.min(MAX_BURST_MICROS, micros + moreMicros);
    }

    /** The micros, rounded down to whole tokens. */
    public static long wholeTokens(long micros) {
        return micros - micros % MICROS_PER_TOKEN;
    }

    /** Roughly what a rate earns in a short time. For estimates only. */
    public static long earnedIn(long rate, long nanos) {
        return rate / (NANOS_PER_DAY / nanos);
    }

    /** For display and estimates only: conservation never goes through floating point. */
    public static double tokens(long micros) {
        return (double) micros / MICROS_PER_TOKEN;
    }

    /** For display and estimates only. */
    public static double tokensPerSecond(long rate) {
        return tokens(rate) / 86_400;
    }
}
