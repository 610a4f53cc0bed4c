package io.headgate.simulator.run;

import io.headgate.model.Spelling;
import io.headgate.policyfile.Durations;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Something that goes wrong, such as {@code partition:eu@60s+30s}.
 *
 * @param region empty for {@link Kind#KILL_LEADER}
 * @param at since the start of the traffic
 * @param text as its author wrote it
 */
public record Fault(Kind kind, String region, Duration at, Duration length, String text) {
    /** Longer than any traffic. */
    static final Duration FOR_EVER = Duration.ofDays(36_500);

    private static final Duration MAX_TIME = Duration.ofDays(3_650);
    private static final Pattern FORM = Pattern.compile("([^:@]+)(?::([^@]*))?@([^+]+)(?:\\+(.+))?");

    /** What goes wrong, and for how long unless the fault says. */
    public enum Kind {
        /** The region's agents and the coordinators cannot reach each other. */
        PARTITION("partition", FOR_EVER),
        /** There is no leader until an election ends. */
        KILL_LEADER("kill-leader", Duration.ofMillis(1_200)),
        /** The region's agents die without returning their leases, and new ones start at the end. */
        CRASH("crash", Duration.ofSeconds(1));

        private final String word;
        private final Duration usualLength;

        Kind(String word, Duration usualLength) {
            this.word = word;
            this.usualLength = usualLength;
        }
    }

    /** Throws IllegalArgumentException with a cause for the author. */
    public static Fault parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a fault, like partition:eu@60s+30s, kill-leader@90s or crash:eu@20s");
        }
        Kind kind = kind(form.group(1).strip());
        String region = Objects.requireNonNullElse(form.group(2), "").strip();
        if (region.isEmpty() != (kind == Kind.KILL_LEADER)) {
            throw new IllegalArgumentException(
                    region.isEmpty()
                            ? kind.word + " needs a region, like " + kind.word + ":eu@60s"
                            : kind.word + " takes no region");
        }
        Duration length = form.group(4) == null ? kind.usualLength : time(form.group(4));
        if (length.isZero()) {
            throw new IllegalArgumentException("a fault must last at least 1ms");
        }
        return new Fault(kind, region, time(form.group(3)), length, text.strip());
    }

    public long startNanos() {
        return at.toNanos();
    }

    public long endNanos() {
        return at.plus(length).toNanos();
    }

    @Override
    public String toString() {
        return text;
    }

    private static Kind kind(String word) {
        return Stream.of(Kind.values())
                .filter(kind -> kind.word.equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + word + "' is not a kind of fault; "
                        + Spelling.advice(
                                word,
                                Stream.of(Kind.values()).map(kind -> kind.word).toList())));
    }

    private static Duration time(String text) {
        Duration time = Durations.parse(text);
        if (time.compareTo(MAX_TIME) > 0) {
            throw new IllegalArgumentException("a fault's times must be at most " + Durations.format(MAX_TIME));
        }
        return time;
    }
}
