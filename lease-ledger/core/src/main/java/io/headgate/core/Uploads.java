package io.headgate.core;

import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.log.Upload;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of applies that are too large for one entry, until the apply that names them. */
final class Uploads {
    static final long KEPT_NANOS = 300_000_000_000L;
    /** A further one replaces the author's oldest, so that dry runs and refused applies do not pile up. */
    static final int MAX_PER_AUTHOR = 2;

    private static final long MAX_BYTES = 256L << 20;

    private record Name(String author, String uploadId) {}

    private static final class Parts {
        final NavigableMap<Integer, Row.PartRow> rows = new TreeMap<>();
        long bytes;

        long stagedAtNanos() {
            return rows.values().stream()
                    .mapToLong(Row.PartRow::stagedAtNanos)
                    .max()
                    .orElseThrow();
        }
    }

    private final NavigableMap<Name, Parts> uploads =
            new TreeMap<>(Comparator.comparing(Name::author).thenComparing(Name::uploadId));
    private final RowChanges rows;

    Uploads(RowChanges rows) {
        this.rows = rows;
    }

    @Nullable
    Refused refusalOf(Move.StagePolicies move) {
        long bytes = uploads.values().stream().mapToLong(parts -> parts.bytes).sum() + sizeOf(move.drafts());
        return bytes > MAX_BYTES
                ? new Refused(
                        Cause.FULL,
                        "the unfinished uploads are too large; apply fewer policies at once, or wait five minutes")
                : null;
    }

    @Nullable
    Refused refusalOf(Move.ApplyPolicies move) {
        Upload upload = move.upload();
        Set<Integer> staged = partsOf(move.author().name(), upload).keySet();
        Set<Integer> named = IntStream.rangeClosed(1, upload.parts()).boxed().collect(Collectors.toSet());
        return staged.equals(named)
                ? null
                : new Refused(
                        Cause.NOT_NOW,
                        "the upload does not have exactly the parts 1 to " + upload.parts()
                                + ", or has been applied or has expired; send it again");
    }

    void stage(Move.StagePolicies move, long nowNanos) {
        String author = move.author().name();
        List<Map.Entry<Name, Parts>> others = uploads.entrySet().stream()
                .filter(each -> each.getKey().author().equals(author)
                        && !each.getKey().uploadId().equals(move.uploadId()))
                .sorted(Comparator.comparingLong(each -> each.getValue().stagedAtNanos()))
                .toList();
        if (others.size() >= MAX_PER_AUTHOR) {
            remove(others.get(0).getKey());
        }
        Row.PartRow row = new Row.PartRow(author, move.uploadId(), move.part(), move.drafts(), nowNanos);
        restore(row);
        rows.put(row);
    }

    /** All that the move applies, in order. */
    List<Draft> draftsOf(Move.ApplyPolicies move) {
        return Stream.concat(staged(move.author().name(), move.upload()), move.drafts().stream())
                .toList();
    }

    Stream<Draft> staged(String author, Upload upload) {
        return partsOf(author, upload).values().stream().flatMap(part -> part.drafts().stream());
    }

    void finish(Move.ApplyPolicies move) {
        remove(new Name(move.author().name(), move.upload().id()));
    }

    boolean hasExpired(long nowNanos) {
        return !expired(nowNanos).isEmpty();
    }

    void expire(long nowNanos) {
        expired(nowNanos).forEach(this::remove);
    }

    void restore(Row.PartRow row) {
        Parts parts = uploads.computeIfAbsent(new Name(row.authorName(), row.uploadId()), name -> new Parts());
        Row.PartRow replaced = parts.rows.put(row.part(), row);
        parts.bytes += sizeOf(row.drafts()) - (replaced == null ? 0 : sizeOf(replaced.drafts()));
    }

    private List<Name> expired(long nowNanos) {
        return uploads.entrySet().stream()
                .filter(each -> nowNanos - each.getValue().stagedAtNanos() >= KEPT_NANOS)
                .map(Map.Entry::getKey)
                .toList();
    }

    private Map<Integer, Row.PartRow> partsOf(String author, Upload upload) {
        Parts parts = uploads.get(new Name(author, upload.id()));
        return parts == null ? Map.of() : parts.rows;
    }

    private void remove(Name name) {
        Parts removed = uploads.remove(name);
        if (removed != null) {
            removed.rows.values().forEach(rows::delete);
        }
    }

    private static long sizeOf(List<Draft> drafts) {
        return drafts.stream().mapToLong(draft -> Sizes.of(draft.policy())).sum();
    }
}
