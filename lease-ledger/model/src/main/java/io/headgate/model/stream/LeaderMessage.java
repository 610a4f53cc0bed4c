package io.headgate.model.stream;

import java.util.List;

/** From the leader to an agent. */
public sealed interface LeaderMessage {
    long incarnation();

    long epoch();

    /** The nonce of the hello that this answers. */
    long nonce();

    /**
     * Committed events from {@code firstSequence} on, and the advice that applies once they have been applied.
     *
     * @param calendarNanos the calendar time of the latest committed entry. The events hold only from that window on
     * @param settled the holder has its standing leases, or all of them that can be had for now
     */
    record Update(
            long incarnation,
            long epoch,
            long nonce,
            long holderId,
            long firstSequence,
            List<Event> events,
            List<Recall> recalls,
            List<Outlook> outlooks,
            long calendarNanos,
            boolean settled)
            implements LeaderMessage {}

    /**
     * Committed answers to heartbeats, ahead of their place in a stream that is behind. They hold for an agent that has
     * applied {@code afterSequence}.
     *
     * @param answers each a {@link Event.Renewed} or a {@link Event.Stamped}
     */
    record Advance(long incarnation, long epoch, long nonce, long afterSequence, List<Event> answers)
            implements LeaderMessage {}

    /** The ledger has no stream for this holder. The agent drops all that it holds and joins anew. */
    record Dismissal(long incarnation, long epoch, long nonce, String reason) implements LeaderMessage {}
}
