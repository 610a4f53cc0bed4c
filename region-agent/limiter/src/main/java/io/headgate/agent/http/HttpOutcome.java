package io.headgate.agent.http;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;

/** The status and the {@code Retry-After} that stand for a decision. */
public final class HttpOutcome {
    public static final int ADMITTED = 200;
    public static final int BLOCKED = 403;
    public static final int LIMITED = 429;
    public static final int NOT_READY = 503;

    public static final int MAX_BACKOFF_SECONDS = 3;

    private HttpOutcome() {}

    public static int status(Decision decision) {
        return switch (decision.reason()) {
            case BLOCKED -> BLOCKED;
            case NOT_READY -> NOT_READY;
            default -> decision.allowed() ? ADMITTED : LIMITED;
        };
    }

    /** Milliseconds, or -1 if the request was admitted or no retry can help. */
    public static long backOffMillis(Decision decision) {
        if (decision.allowed()
                || decision.reason() == Reason.BLOCKED
                || decision.reason() == Reason.COST_EXCEEDS_BURST) {
            return -1;
        }
        long millis = decision.retryAfterMillis();
        // With no time to promise, jitter keeps the refused clients from all coming back at once.
        return millis >= 0 ? millis : 1 + ThreadLocalRandom.current().nextLong(MAX_BACKOFF_SECONDS * 1_000);
    }

    /** At least 1, or -1 if the response has no such header. */
    public static long retryAfterSeconds(Decision decision) {
        long millis = backOffMillis(decision);
        return millis < 0 ? -1 : Math.max(1, secondsRoundedUp(millis));
    }

    /** Gives the name and value of {@code Retry-After}, if it is due, and of the style's headers. */
    public static void writeHeaders(Decision decision, HeaderStyle style, BiConsumer<String, String> header) {
        long seconds = retryAfterSeconds(decision);
        if (seconds >= 0) {
            header.accept("retry-after", Long.toString(seconds));
        }
        style.write(decision, header);
    }

    static long secondsRoundedUp(long millis) {
        return -Math.floorDiv(-millis, 1_000);
    }
}
