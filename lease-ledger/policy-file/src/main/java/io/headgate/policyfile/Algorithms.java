package io.headgate.policyfile;

import io.headgate.model.Spelling;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Window;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code algorithm} field, and those that depend on it. */
public final class Algorithms {
    private static final Map<String, ChronoUnit> WINDOW_WORDS = new LinkedHashMap<>();
    private static final ZoneId UTC = ZoneId.of("UTC");

    static {
        for (String word : List.of("second", "minute", "hour", "day", "week", "month", "year")) {
            WINDOW_WORDS.put(word, ChronoUnit.valueOf(word.toUpperCase(Locale.ROOT) + "S"));
        }
    }

    private enum Kind {
        TOKEN_BUCKET,
        FIXED_WINDOW,
        SLIDING_WINDOW,
        CONCURRENCY;

        List<Field> fields() {
            return switch (this) {
                case TOKEN_BUCKET -> List.of(Field.SUSTAINED_RATE, Field.BURST_CAPACITY);
                case FIXED_WINDOW -> List.of(Field.LIMIT, Field.WINDOW, Field.TIME_ZONE);
                case SLIDING_WINDOW -> List.of(Field.LIMIT, Field.WINDOW);
                case CONCURRENCY -> List.of(Field.LIMIT, Field.HOLD_TIMEOUT);
            };
        }
    }

    private Algorithms() {}

    /** A policy's limit as part of a sentence, such as "5 in any 15m". */
    public static String inWords(Policy policy) {
        long tokens = policy.burstTokens();
        Algorithm algorithm = policy.algorithm();
        if (algorithm instanceof Algorithm.FixedWindow fixed) {
            return tokens + " each "
                    + (fixed.window() instanceof Window.Calendar calendar
                            ? word(calendar.unit()) + " in " + calendar.zone()
                            : Durations.format(fixed.period()));
        } else if (algorithm instanceof Algorithm.SlidingWindow sliding) {
            return tokens + " in any " + Durations.format(sliding.period());
        }
        return algorithm instanceof Algorithm.Concurrency
                ? tokens + " at once"
                : Rates.format(policy.sustainedRate()) + " with a burst of " + tokens;
    }

    static Algorithm read(PolicyFields fields) {
        Kind kind = fields.optional(Field.ALGORITHM)
                .map(value -> value.oneOf(Kind.class))
                .orElse(Kind.TOKEN_BUCKET);
        refuseFieldsOfOthers(kind, fields);
        return switch (kind) {
            case TOKEN_BUCKET -> Algorithm.TOKEN_BUCKET;
            case FIXED_WINDOW -> new Algorithm.FixedWindow(fixedWindow(fields));
            case SLIDING_WINDOW ->
                new Algorithm.SlidingWindow(fields.required(Field.WINDOW, "give its length, like 15m")
                        .as(text -> Durations.parse(unitSpelt(text) == null ? text : "1 " + text)));
            case CONCURRENCY ->
                new Algorithm.Concurrency(fields.required(
                                Field.HOLD_TIMEOUT, "say how long a hold lasts if it is never released, like 60s")
                        .as(Durations::parse));
        };
    }

    /** Adds the algorithm and, unless the policy exempts or blocks, its limit. */
    static void write(Policy policy, Map<String, Object> fields) {
        boolean limits = policy.action().hasLimit();
        if (!(policy.algorithm() instanceof Algorithm.Quota quota)) {
            if (limits) {
                fields.put(Field.SUSTAINED_RATE.spelling(), Rates.format(policy.sustainedRate()));
                fields.put(Field.BURST_CAPACITY.spelling(), policy.burstTokens());
            }
            return;
        }
        fields.put(Field.ALGORITHM.spelling(), quota.wireName());
        if (limits) {
            fields.put(Field.LIMIT.spelling(), policy.burstTokens());
        }
        if (quota instanceof Algorithm.FixedWindow fixed && fixed.window() instanceof Window.Calendar calendar) {
            fields.put(Field.WINDOW.spelling(), word(calendar.unit()));
            fields.put(Field.TIME_ZONE.spelling(), calendar.zone().getId());
        } else {
            Field period = quota instanceof Algorithm.Concurrency ? Field.HOLD_TIMEOUT : Field.WINDOW;
            fields.put(period.spelling(), Durations.format(quota.period()));
        }
    }

    private static void refuseFieldsOfOthers(Kind kind, PolicyFields fields) {
        for (Field field : Field.values()) {
            List<String> takers = Stream.of(Kind.values())
                    .filter(other -> other.fields().contains(field))
                    .map(PolicyWriter::spelling)
                    .toList();
            if (!takers.isEmpty()
                    && !kind.fields().contains(field)
                    && fields.optional(field).isPresent()) {
                throw fields.place(field)
                        .error("is for algorithm: " + String.join(" or ", takers) + "; this policy's is "
                                + PolicyWriter.spelling(kind) + ", which takes "
                                + kind.fields().stream().map(Field::spelling).collect(Collectors.joining(", ")));
            }
        }
    }

    private static Window fixedWindow(PolicyFields fields) {
        Value window = fields.required(Field.WINDOW, "give a length, like 10m, or day, week, month or year");
        ChronoUnit unit = window.as(Algorithms::unitSpelt);
        Optional<Value> zone = fields.optional(Field.TIME_ZONE);
        if (unit != null && unit.isDateBased()) {
            return new Window.Calendar(
                    unit, zone.map(value -> value.as(Algorithms::zone)).orElse(UTC));
        }
        if (zone.isPresent()) {
            throw zone.get()
                    .place()
                    .error("needs window: day, week, month or year; any other window is counted from the Unix epoch");
        }
        return new Window.Every(unit != null ? unit.getDuration() : window.as(Algorithms::length));
    }

    /** Null for text that is not a word. */
    private static @Nullable ChronoUnit unitSpelt(String text) {
        String word = Numbers.shortText(text).toLowerCase(Locale.ROOT);
        if (word.matches("[a-z]+") && !WINDOW_WORDS.containsKey(word)) {
            throw new IllegalArgumentException("not a length, like 15m, nor a unit; "
                    + Spelling.advice(word.replace("daily", "day").replaceFirst("ly$", ""), WINDOW_WORDS.keySet()));
        }
        return WINDOW_WORDS.get(word);
    }

    private static Duration length(String text) {
        if (text.matches("(?i).*[^a-z](mo|mon|months?|y|yr|years?)\\h*")) {
            throw new IllegalArgumentException("write month or year alone for the calendar's, or else days, like 30d");
        }
        return Durations.parse(text);
    }

    private static ZoneId zone(String text) {
        String id = Numbers.shortText(text);
        try {
            return ZoneId.of(id);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "unknown time zone; "
                            + Spelling.nearest(id, new TreeSet<>(ZoneId.getAvailableZoneIds()))
                                    .filter(likely -> likely.contains("/") || likely.equalsIgnoreCase(id))
                                    .map(likely -> "did you mean " + likely + "?")
                                    .orElse("write one like America/New_York, UTC or +05:30"),
                    e);
        }
    }

    private static String word(ChronoUnit unit) {
        return PolicyWriter.spelling(unit).replaceFirst("s$", "");
    }
}
