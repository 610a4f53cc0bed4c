package io.headgate.core;

import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Finds the answers to heartbeats that may overtake a backlog in a holder's stream, so that a bulk change does not let
 * the holder's other leases lapse. An answer never overtakes an event that ends a lease, lowers it or shortens it.
 */
final class Lookahead {
    private final Tables tables;
    private long harmlessThrough;

    Lookahead(Tables tables) {
        this.tables = tables;
    }

    /** The renewal and the stamp, of those not yet found, that can follow straight after {@code sentSequence}. */
    List<Event> answers(Outbox outbox, long sentSequence) {
        Event renewed = null;
        Event stamped = null;
        harmlessThrough = Math.max(harmlessThrough, sentSequence);
        for (; harmlessThrough + 1 < outbox.nextSequence(); harmlessThrough++) {
            Event event = outbox.get(harmlessThrough + 1);
            if (event instanceof Event.Renewed) {
                renewed = event;
            } else if (event instanceof Event.Stamped) {
                stamped = event;
            } else if (!isHarmless(event)) {
                break;
            }
        }
        return renewed == null && stamped == null
                ? List.of()
                : Stream.of(renewed, stamped).filter(Objects::nonNull).toList();
    }

    /** Only kinds known to be so: a new kind of event is not overtaken until it is listed here. */
    private boolean isHarmless(Event event) {
        return event instanceof Event.PoliciesSet set
                ? set.policies().stream().allMatch(this::takesNothingAway)
                : event instanceof Event.Granted
                        || event instanceof Event.ReturnConfirmed
                        || event instanceof Event.Forked
                        || event instanceof Event.Closed;
    }

    private boolean takesNothingAway(PolicyVersion versioned) {
        Book book = tables.books.get(versioned.policy().id());
        return book != null && book.row.loweredVersion() < versioned.version() && book.row.shortenedAtNanos() == 0;
    }
}
