package io.headgate.model.policy;

import io.headgate.model.Units;
import java.time.Duration;

/** A rate as its author wrote it: so many tokens in a period. */
public record Rate(long tokens, Duration period) {
    public static final Duration MAX_PERIOD = Duration.ofDays(366);

    public Rate {
        if (tokens < 1 || tokens > Units.MAX_BURST_TOKENS) {
            throw invalid("the count must be from 1 to " + Units.MAX_BURST_TOKENS);
        }
        if (period.compareTo(Duration.ofMillis(1)) < 0 || period.compareTo(MAX_PERIOD) > 0) {
            throw invalid("the period must be from 1ms to 366d");
        }
        if (microsPerDay(tokens, period) > Units.MAX_RATE) {
            throw invalid("must be at most " + Units.MAX_TOKENS_PER_SECOND + "/s");
        }
    }

    /** The rate in the unit of shares, rounded down. */
    public long microsPerDay() {
        return microsPerDay(tokens, period);
    }

    private static long microsPerDay(long tokens, Duration period) {
        return Units.scale(tokens * Units.MICROS_PER_TOKEN, Units.NANOS_PER_DAY, period.toNanos());
    }

    private static InvalidPolicyException invalid(String cause) {
        return new InvalidPolicyException("sustained_rate", cause);
    }
}
