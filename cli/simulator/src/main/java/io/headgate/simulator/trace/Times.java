package io.headgate.simulator.trace;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the times of one trace, which are all numbers or all date-times. A date-time with no offset is in UTC. */
final class Times {
    /** About 142 years either side of zero, so that the difference of any two fits in a long. */
    private static final long MAX_SECONDS = 4_500_000_000L;

    private static final BigDecimal MAX_NANOS = BigDecimal.valueOf(MAX_SECONDS).movePointRight(9);
    private static final int MAX_CHARS = 64;
    private static final int MAX_SCALE = 99;
    private static final int FRACTION_AT = "2024-01-31T12:00:00".length();
    private static final int NANO_DIGITS = 9;

    /** Only forms in which the day cannot be taken for the month. */
    private static final DateTimeFormatter FORMS = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("[uuuu-MM-dd['T'][ ]][uuuu/MM/dd ][dd/MMM/uuuu:]H:mm[:ss][ ]")
            .appendPattern("[XXX][XX][X]['UTC']")
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);

    private final BigDecimal unitNanos;
    private @Nullable Boolean dated;

    // Neighbouring rows mostly share their second, and the formatter is slow.
    private String lastSecond = "";
    private long lastSecondNanos;

    Times(TimeUnit unit) {
        this.unitNanos = BigDecimal.valueOf(unit.toNanos(1));
    }

    /** Throws IllegalArgumentException with a cause for the author. */
    long nanos(String text) {
        if (text.length() > MAX_CHARS) {
            throw new IllegalArgumentException("time: may have at most " + MAX_CHARS + " characters");
        }
        boolean isDate = text.indexOf(':') >= 0;
        long nanos = isDate ? ofDateTime(text) : ofNumber(text);
        if (dated != null && dated != isDate) {
            throw bad(
                    text,
                    isDate
                            ? "is a date-time, but those before it are numbers"
                            : "is a number, but those before it are date-times");
        }
        dated = isDate;
        return nanos;
    }

    private long ofNumber(String text) {
        BigDecimal number;
        try {
            number = new BigDecimal(text);
        } catch (NumberFormatException e) {
            throw unreadable(text);
        }
        if (Math.abs((long) number.scale()) > MAX_SCALE) {
            throw unreadable(text);
        }
        BigDecimal nanos = number.multiply(unitNanos);
        if (nanos.abs().compareTo(MAX_NANOS) > 0) {
            throw bad(text, "is too large; for milliseconds or less, add --time-unit ms, us or ns");
        }
        return nanos.setScale(0, RoundingMode.HALF_EVEN).longValue();
    }

    private long ofDateTime(String text) {
        int end = FRACTION_AT;
        long fraction = 0;
        if (text.length() > end + 1 && (text.charAt(end) == '.' || text.charAt(end) == ',')) {
            end++;
            for (int digit = 0; digit < NANO_DIGITS; digit++) {
                boolean more = end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9';
                fraction = 10 * fraction + (more ? text.charAt(end++) - '0' : 0);
            }
        }
        String second = end == FRACTION_AT ? text : text.substring(0, FRACTION_AT) + text.substring(end);
        if (!second.equals(lastSecond)) {
            lastSecondNanos = TimeUnit.SECONDS.toNanos(epochSecond(second, text));
            lastSecond = second;
        }
        return lastSecondNanos + fraction;
    }

    private static long epochSecond(String second, String text) {
        long seconds;
        try {
            TemporalAccessor parsed = FORMS.parse(second);
            seconds = LocalDateTime.from(parsed)
                    .toEpochSecond(Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC));
        } catch (DateTimeException e) {
            throw unreadable(text);
        }
        if (Math.abs(seconds) > MAX_SECONDS) {
            throw bad(text, "is not between the years 1828 and 2112");
        }
        return seconds;
    }

    private static IllegalArgumentException unreadable(String text) {
        return bad(text, "is neither seconds, like 12.5, nor a date-time, like 2024-01-31T12:00:00.5Z");
    }

    private static IllegalArgumentException bad(String text, String cause) {
        return new IllegalArgumentException("time: '" + text + "' " + cause);
    }
}
