package io.headgate.cli.simulation;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;

/** Numbers as the summary and the plots show them. */
final class Figures {
    private Figures() {}

    static String whole(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long count, String one, String many) {
        return whole(count) + " " + (count == 1 ? one : many);
    }

    static String percent(double fraction) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * fraction);
    }

    static String partOf(long part, long whole) {
        return whole(part) + " (" + percent(whole == 0 ? 0 : (double) part / whole) + ")";
    }

    /** Rounded up, so that the least overshoot never shows as none. */
    static String tokens(double tokens) {
        BigDecimal rounded =
                BigDecimal.valueOf(tokens).setScale(2, RoundingMode.UP).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    /** To the millisecond, such as 1h30m or 2m0.5s. */
    static String time(long nanos) {
        return Duration.ofMillis(nanos / 1_000_000)
                .toString()
                .substring("PT".length())
                .toLowerCase(Locale.ROOT);
    }
}
