package io.headgate.cli.output;

import io.headgate.coordinator.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Pattern;

/** Words and numbers for people. */
public final class Text {
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final long NANOS_PER_TENTH = 100_000_000;

    private Text() {}

    /** Escapes what a terminal would act on or hide. Key labels come from whoever sent a request. */
    public static String printable(String text) {
        return INVISIBLE
                .matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    public static String word(Enum<?> constant) {
        return Json.word(constant);
    }

    public static String count(long count, String one, String many) {
        return count + " " + (count == 1 ? one : many);
    }

    /** A length of time, to a tenth of a second when it is short. */
    public static String span(long nanos) {
        Duration span = Duration.ofNanos(nanos);
        if (span.toMinutes() == 0) {
            return BigDecimal.valueOf(nanos / NANOS_PER_TENTH, 1) + "s";
        }
        return span.toHours() == 0
                ? span.toMinutes() + "m" + span.toSecondsPart() + "s"
                : span.toHours() + "h" + span.toMinutesPart() + "m";
    }

    /** A wall-clock time in UTC, to the second. */
    static String time(long millis) {
        return Json.time(millis - Math.floorMod(millis, 1_000));
    }

    static String cut(String text, int maxChars) {
        return text.codePointCount(0, text.length()) > maxChars
                ? text.substring(0, text.offsetByCodePoints(0, maxChars)) + "..."
                : text;
    }
}
