package io.headgate.core;

import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.model.stream.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The events of one holder that it has not yet acknowledged, numbered from one. */
final class Outbox {
    private final long holderId;
    private final List<Event> events = new ArrayList<>();
    private long baseSequence;
    private long firstSequence;
    private long storedFirst;
    private long storedNext;

    Outbox(long holderId, long firstSequence) {
        this.holderId = holderId;
        this.baseSequence = firstSequence;
        this.firstSequence = firstSequence;
        this.storedFirst = firstSequence;
        this.storedNext = firstSequence;
    }

    long firstSequence() {
        return firstSequence;
    }

    long nextSequence() {
        return baseSequence + events.size();
    }

    long size() {
        return nextSequence() - firstSequence;
    }

    Event get(long sequence) {
        return events.get((int) (sequence - baseSequence));
    }

    void add(Event event) {
        events.add(event);
    }

    void restore(Row.EventRow row) {
        if (row.sequence() != nextSequence()) {
            throw new IllegalStateException("holder " + holderId + " lacks event " + nextSequence());
        }
        events.add(row.event());
        storedNext = nextSequence();
    }

    void forgetThrough(long sequence) {
        firstSequence = Math.max(firstSequence, Math.min(sequence, nextSequence() - 1) + 1);
        if (firstSequence - baseSequence >= size()) {
            events.subList(0, (int) (firstSequence - baseSequence)).clear();
            baseSequence = firstSequence;
        }
    }

    /** An event that came and went between two drains is never stored. */
    void drainChanges(Consumer<Row> put, Consumer<RowKey> delete) {
        for (long sequence = storedFirst; sequence < Math.min(firstSequence, storedNext); sequence++) {
            delete.accept(new RowKey.OfEvent(holderId, sequence));
        }
        for (long sequence = Math.max(firstSequence, storedNext); sequence < nextSequence(); sequence++) {
            put.accept(new Row.EventRow(holderId, sequence, get(sequence)));
        }
        storedFirst = firstSequence;
        storedNext = nextSequence();
    }
}
