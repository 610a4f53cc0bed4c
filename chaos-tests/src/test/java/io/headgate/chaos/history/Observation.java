package io.headgate.chaos.history;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * One call to a coordinator's admin API, timed on the client's monotonic clock.
 *
 * @param written the value of a write, and otherwise empty
 * @param status the HTTP status, or {@link Call#NO_ANSWER}
 */
public record Observation(
        Kind kind, String coordinator, String written, long sentNanos, long receivedNanos, int status, JsonNode body) {

    /** A write gives one policy an {@code owner} that it never had before, and a read gets that policy. */
    public enum Kind {
        WRITE,
        READ,
        CLUSTER,
        LEDGER,
        VERIFY
    }

    /** A cluster status that names no leader is one node's own view, which was read from no committed state. */
    public boolean succeeded() {
        return status == 200 && (kind != Kind.CLUSTER || body.hasNonNull("leader"));
    }

    public boolean is(Kind... kinds) {
        return succeeded() && List.of(kinds).contains(kind);
    }
}
