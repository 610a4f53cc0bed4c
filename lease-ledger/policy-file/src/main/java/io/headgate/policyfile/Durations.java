package io.headgate.policyfile;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as text: {@code 500ms}, {@code 10 seconds}, {@code 1.5h}, {@code 1m30s}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(" + Numbers.EXTENT + ")\\h*([A-Za-z]*)\\h*");

    /** From the longest to the shortest. */
    private enum Unit {
        WEEK(604_800_000, "w", "wk", "week"),
        DAY(86_400_000, "d", "day"),
        HOUR(3_600_000, "h", "hr", "hour"),
        MINUTE(60_000, "m", "min", "minute"),
        SECOND(1_000, "s", "sec", "second"),
        MILLISECOND(1, "ms", "msec", "milli", "millisecond");

        final long millis;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        final List<String> names;

        Unit(long millis, String... names) {
            this.millis = millis;
            this.names = List.of(names);
        }

        boolean isSpelt(String word) {
            return names.stream().anyMatch(name -> word.equals(name) || (name.length() > 1 && word.equals(name + "s")));
        }
    }

    private Durations() {}

    /** Throws IllegalArgumentException with a cause for the author. */
    public static Duration parse(String given) {
        String text = Numbers.shortText(given);
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        BigDecimal millis = BigDecimal.ZERO;
        Matcher part = PART.matcher(text);
        do {
            if (!part.lookingAt()) {
                throw new IllegalArgumentException("'" + text + "' is not a duration, like 500ms, 10s or 5m");
            }
            if (part.group(2).isEmpty()) {
                throw new IllegalArgumentException("'" + text + "' needs a unit: ms, s, m, h, d or w");
            }
            millis =
                    millis.add(Numbers.decimal(part.group(1)).multiply(BigDecimal.valueOf(unit(part.group(2)).millis)));
        } while (part.region(part.end(), text.length()).regionStart() < text.length());
        if (!Numbers.isWhole(millis)) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number of milliseconds");
        }
        return Duration.ofMillis(Numbers.saturated(millis));
    }

    /** The duration in the longest unit, up to days, of which it is a whole number. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        Unit unit = Arrays.stream(Unit.values())
                .filter(each -> each != Unit.WEEK && millis != 0 && millis % each.millis == 0)
                .findFirst()
                .orElse(Unit.SECOND);
        return millis / unit.millis + unit.names.get(0);
    }

    private static Unit unit(String given) {
        String word = given.toLowerCase(Locale.ROOT);
        if (word.matches("mo|mon|months?|y|yr|years?")) {
            throw new IllegalArgumentException("months and years vary in length; write days, like 30d");
        }
        return Arrays.stream(Unit.values())
                .filter(unit -> unit.isSpelt(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + given + "' is not a unit of time; use ms, s, minute, hour, day or week"));
    }
}
