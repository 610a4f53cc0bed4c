package io.headgate.model.log;

/**
 * Who made a change, why and when.
 *
 * @param atMillis the leader's wall clock. It is data: no lease depends on it
 */
public record Author(String name, Proof via, String reason, long atMillis) {
    public static final int MAX_REASON_CHARS = 512;
    /** For a move that no operator made. */
    public static final Author NONE = cluster("", 0);

    /** How the name was established. */
    public enum Proof {
        TOKEN,
        CERTIFICATE,
        /** The listener asked for nothing. */
        TRUSTED_NETWORK,
        /** The cluster acted when a time came. */
        SCHEDULE
    }

    public static Author cluster(String reason, long atMillis) {
        return new Author("headgate", Proof.SCHEDULE, reason, atMillis);
    }
}
