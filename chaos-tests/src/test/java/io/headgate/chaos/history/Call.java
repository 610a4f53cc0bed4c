package io.headgate.chaos.history;

import org.jspecify.annotations.Nullable;

/**
 * One request and its answer, timed on the client's monotonic clock.
 *
 * @param status the HTTP status, or {@link #NO_ANSWER}
 * @param reason the answer's reason; for an answer that is not a decision, what went wrong
 */
public record Call(
        String region,
        Ask ask,
        long sentNanos,
        long receivedNanos,
        int status,
        String reason,
        @Nullable Long retryAfterMillis) {

    public static final int NO_ANSWER = 0;

    public boolean admitted() {
        return status == 200;
    }

    Call sentAt(long nanos) {
        return new Call(region, ask, nanos, receivedNanos, status, reason, retryAfterMillis);
    }

    public boolean refused() {
        return status == 429;
    }
}
