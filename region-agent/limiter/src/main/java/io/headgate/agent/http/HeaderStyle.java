package io.headgate.agent.http;

import io.headgate.agent.Decision;
import io.headgate.model.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A way to tell clients how much of a limit is left. Each describes the one policy that the decision names. */
public enum HeaderStyle {
    /** {@code RateLimit-Policy} and {@code RateLimit}, as in versions 10 and 11 of the IETF draft. */
    DRAFT_10,
    /** {@code X-RateLimit-Limit}, {@code -Remaining} and {@code -Reset}, which is in seconds from now. */
    X_RATELIMIT,
    /** The same, with the reset as a Unix time. */
    X_RATELIMIT_UNIX,
    NONE;

    /** Takes a name such as {@code draft-10}, in any letter case. */
    public static HeaderStyle named(String name) {
        List<String> names = Stream.of(values()).map(HeaderStyle::toString).toList();
        int position = names.indexOf(name.toLowerCase(Locale.ROOT).replace('_', '-'));
        if (position < 0) {
            throw new IllegalArgumentException("'" + name + "' is not a style; " + Spelling.advice(name, names));
        }
        return values()[position];
    }

    /** Gives each header's name and value, and none if no limit applied. */
    public void write(Decision decision, BiConsumer<String, String> header) {
        if (this == NONE || decision.limit() < 0 || decision.remaining() < 0) {
            return;
        }
        if (this == DRAFT_10) {
            writeDraft(decision, header);
            return;
        }
        header.accept("x-ratelimit-limit", Long.toString(decision.limit()));
        header.accept("x-ratelimit-remaining", Long.toString(decision.remaining()));
        if (decision.resetMillis() >= 0) {
            long origin = this == X_RATELIMIT_UNIX ? System.currentTimeMillis() : 0;
            header.accept(
                    "x-ratelimit-reset", Long.toString(HttpOutcome.secondsRoundedUp(origin + decision.resetMillis())));
        }
    }

    private static void writeDraft(Decision decision, BiConsumer<String, String> header) {
        // Policy admits no id with a character that needs escaping.
        String name = '"' + String.valueOf(decision.policyId()) + '"';
        String window = decision.windowMillis() < 0
                ? ";qu=\"concurrent-requests\""
                : ";w=" + Math.max(1, HttpOutcome.secondsRoundedUp(decision.windowMillis()));
        header.accept("ratelimit-policy", name + ";q=" + decision.limit() + window);
        // The draft wants no Retry-After that ends before t does.
        long millis = decision.allowed() ? decision.resetMillis() : decision.retryAfterMillis();
        header.accept(
                "ratelimit",
                name + ";r=" + decision.remaining() + (millis < 0 ? "" : ";t=" + HttpOutcome.secondsRoundedUp(millis)));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
