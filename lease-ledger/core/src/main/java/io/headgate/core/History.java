package io.headgate.core;

import io.headgate.model.log.Revision;
import io.headgate.model.log.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** Each policy's latest versions. They outlive its deletion, so that its numbers go on if it is created again. */
final class History {
    static final int MAX_VERSIONS_PER_POLICY = 100;
    private static final long MAX_BYTES_PER_POLICY = 32L << 20;
    /** For all the versions that are not in force. */
    private static final long MAX_PAST_BYTES = 128L << 20;

    private final RowChanges rows;
    private final Map<String, Line> lines = new HashMap<>();
    /** Those with a version that is not in force, by when their oldest ceased to be. */
    private final NavigableSet<Line> withPast =
            new TreeSet<>(Comparator.comparingLong(Line::pastSince).thenComparing(line -> line.id));

    private long pastBytes;

    /** One policy's versions, oldest first. */
    private static final class Line {
        final String id;
        final List<Revision> revisions = new ArrayList<>(1);
        long bytes;

        Line(String id) {
            this.id = id;
        }

        Revision last() {
            return revisions.get(revisions.size() - 1);
        }

        long pastSince() {
            return revisions.get(Math.min(1, revisions.size() - 1)).sequence();
        }

        long pastBytes() {
            return revisions.isEmpty() || last().inForce() == null ? bytes : bytes - sizeOf(last());
        }
    }

    History(RowChanges rows) {
        this.rows = rows;
    }

    /** Oldest first. */
    List<Revision> of(String policyId) {
        Line line = lines.get(policyId);
        return line == null ? List.of() : line.revisions;
    }

    Optional<Revision> last(String policyId) {
        return Optional.ofNullable(lines.get(policyId)).map(Line::last);
    }

    long lastVersion(String policyId) {
        return last(policyId).map(last -> last.versioned().version()).orElse(0L);
    }

    Optional<Revision> find(String policyId, long version) {
        return of(policyId).stream()
                .filter(each -> each.versioned().version() == version)
                .findAny();
    }

    void add(Revision revision) {
        Line line = append(revision);
        rows.put(new Row.RevisionRow(revision));
        while (line.revisions.size() > MAX_VERSIONS_PER_POLICY || line.bytes > MAX_BYTES_PER_POLICY) {
            dropOldest(line);
        }
        while (pastBytes > MAX_PAST_BYTES) {
            dropOldest(withPast.first());
        }
    }

    void restore(Revision revision) {
        append(revision);
    }

    private Line append(Revision revision) {
        Line line = lines.computeIfAbsent(revision.versioned().policy().id(), Line::new);
        edit(line, () -> {
            line.revisions.add(revision);
            line.bytes += sizeOf(revision);
        });
        return line;
    }

    private void dropOldest(Line line) {
        edit(line, () -> {
            Revision oldest = line.revisions.remove(0);
            line.bytes -= sizeOf(oldest);
            rows.delete(new Row.RevisionRow(oldest));
        });
    }

    private void edit(Line line, Runnable edit) {
        if (line.pastBytes() > 0) {
            withPast.remove(line);
            pastBytes -= line.pastBytes();
        }
        edit.run();
        if (line.pastBytes() > 0) {
            withPast.add(line);
            pastBytes += line.pastBytes();
        } else if (line.revisions.isEmpty()) {
            lines.remove(line.id);
        }
    }

    private static long sizeOf(Revision revision) {
        return Sizes.of(revision.versioned()) + Sizes.of(revision.author());
    }
}
