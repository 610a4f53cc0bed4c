package io.headgate.simulator.check;

import java.math.BigInteger;
import java.time.Duration;

/** A limit counted in parts: a token has one part for each nanosecond of the period, so a refill never rounds. */
final class ExactLimit {
    private final BigInteger partsPerNano;
    private final BigInteger partsPerToken;
    private final BigInteger burstParts;

    ExactLimit(long tokens, Duration period, long burst) {
        check(tokens, period, burst);
        partsPerNano = BigInteger.valueOf(tokens);
        partsPerToken = BigInteger.valueOf(period.toNanos());
        burstParts = parts(burst);
    }

    static void check(long tokens, Duration period, long burst) {
        if (tokens < 0 || period.isNegative() || period.isZero() || burst < 0) {
            throw new IllegalArgumentException("not a limit: " + tokens + " in " + period + ", burst " + burst);
        }
    }

    BigInteger burstParts() {
        return burstParts;
    }

    BigInteger parts(long tokens) {
        return partsPerToken.multiply(BigInteger.valueOf(tokens));
    }

    BigInteger refillParts(long fromNanos, long toNanos) {
        return partsPerNano.multiply(BigInteger.valueOf(toNanos).subtract(BigInteger.valueOf(fromNanos)));
    }

    /** For reports only. The sign is exact. */
    double tokens(BigInteger parts) {
        return parts.doubleValue() / partsPerToken.doubleValue();
    }
}
