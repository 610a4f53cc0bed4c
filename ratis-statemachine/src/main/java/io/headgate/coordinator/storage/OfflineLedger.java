package io.headgate.coordinator.storage;

import io.headgate.core.Ledger;
import io.headgate.core.Restoration;
import io.headgate.model.StartupException;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.protocol.MalformedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;

/** Backs up and restores a data folder whose coordinator is not running. Failures are {@link StartupException}s. */
public final class OfflineLedger {
    /** What becomes of the windows of a day or more. */
    public enum Quotas {
        /** Nothing is admitted until the window ends, which keeps the ceiling. */
        SPENT,
        /** Each key has the usage that the backup has, and what it used afterwards is forgotten. */
        AS_BACKED_UP
    }

    /** What a restore has made. */
    public record Restored(BackupFile.Origin origin, String cluster, int policies, long holdNanos) {}

    /** {@code damage} says why the log was not read to its end, or is empty. */
    public record Salvaged(BackupFile.Origin origin, long rows, String damage) {}

    private static final int MAX_NAMED_POLICIES = 10;

    private OfflineLedger() {}

    /** Makes the folder of a new cluster's only member. A backup that is refused changes nothing.
     * {@code quotas} may be null if it enforces no long window.
     */
    public static Restored restore(
            Path backup, Path dataDir, String node, Duration leastHold, @Nullable Quotas quotas, Author author) {
        try (DataFolder folder = DataFolder.inspect(dataDir, node)) {
            requireBlank(folder);
            Map<RowKey, Optional<Row>> rows = new HashMap<>();
            BackupFile.Origin origin;
            Ledger ledger;
            try {
                Restoration restoration = new Restoration(quotas == Quotas.AS_BACKED_UP);
                origin = BackupFile.read(backup, restoration::add);
                if (quotas == null) {
                    requireNone(restoration.enforcedLongQuotas());
                }
                String note = "from cluster " + origin.cluster() + " at entry " + origin.index() + ", "
                        + Instant.ofEpochMilli(origin.atMillis())
                        + (quotas == null ? "" : quotas == Quotas.SPENT ? ", quotas spent" : ", quotas as backed up");
                ledger = restoration.finish(
                        new SecureRandom().nextLong() | 1,
                        leastHold,
                        new Move.Note(AuditRecord.Operation.CLUSTER_RESTORE, node, note, author),
                        row -> rows.put(row.key(), Optional.of(row)),
                        key -> rows.put(key, Optional.empty()));
            } catch (IOException | MalformedException | IllegalArgumentException e) {
                throw new StartupException("cannot restore " + backup + ": " + DataFolder.explain(e), e);
            }
            folder.claim();
            requireBlank(folder);
            try (RowStore store = RowStore.rebuild(folder.rows(), null, row -> {})) {
                folder.markRestoring(true);
                folder.begin(List.of(node));
                store.write(rows);
                Snapshots snapshots = new Snapshots().at(folder.raftFiles().group());
                Files.createDirectories(folder.raftFiles().group());
                snapshots.recover();
                snapshots.take(store, Snapshots.RESTORED);

                folder.raftFiles().spendVote(Snapshots.RESTORED.getTerm(), node);
                DurableFiles.syncTree(folder.raft());
                folder.markRestoring(false);
            } catch (IOException e) {
                throw new StartupException(
                        "cannot restore into " + folder + ": " + e.getMessage()
                                + "; run the restore again once that is mended",
                        e);
            }
            return new Restored(
                    origin,
                    String.valueOf(DataFolder.clusterOf(ledger)),
                    ledger.policies().size(),
                    ledger.holdNanos());
        }
    }

    /**
     * Backs up the latest snapshot and all of the log that can be read. With no majority to ask, nobody knows which of
     * the last entries were committed; one that was not is a change whose author was never told its outcome.
     */
    public static Salvaged backUp(Path dataDir, Path backup) throws IOException {
        try (DataFolder folder = DataFolder.ofStopped(dataDir)) {
            if (folder.isBlank()) {
                throw folder.unusable(new IOException("it holds no whole ledger"));
            }
            folder.claim();
            Replay replay = new Replay();
            try (RowStore store = replay.load(folder)) {
                String cluster = DataFolder.clusterOf(replay.ledger);
                if (cluster == null) {
                    throw folder.unusable(new IOException("it holds no whole ledger"));
                }
                Map<RowKey, Optional<Row>> changes = new HashMap<>();
                replay.ledger.drainChanges(
                        row -> changes.put(row.key(), Optional.of(row)), key -> changes.put(key, Optional.empty()));
                store.write(changes);
                BackupFile.Origin origin = new BackupFile.Origin(cluster, replay.index, System.currentTimeMillis());
                return new Salvaged(
                        origin, BackupFile.write(backup, origin, store.view().join()), replay.damage);
            }
        }
    }

    private static void requireNone(List<String> longQuotas) throws IOException {
        if (!longQuotas.isEmpty()) {
            throw new IOException(
                    "it has windows of a day or more ("
                            + longQuotas.stream().limit(MAX_NAMED_POLICIES).collect(Collectors.joining(", "))
                            + (longQuotas.size() > MAX_NAMED_POLICIES ? ", ..." : "")
                            + "), whose usage since the backup is unknown. Give --quotas as-backed-up to forget that usage, or --quotas spent to refuse every key until its window ends");
        }
    }

    private static void requireBlank(DataFolder folder) {
        if (!folder.isBlank() || folder.wasCatchingUp()) {
            throw folder.unusable(
                    new IOException("it holds a ledger, which a restore never replaces; give a new or empty folder"));
        }
    }

    /** A folder's ledger, as far as its log goes. */
    private static final class Replay {
        final Ledger ledger = new Ledger();
        long index;
        String damage = "";

        RowStore load(DataFolder folder) {
            RowStore store;
            try {
                Snapshots snapshots = new Snapshots().at(folder.raftFiles().group());
                snapshots.recover();
                store = RowStore.rebuild(folder.rows(), snapshots.load(), ledger::restore);
                index = snapshots.latestIndex();
            } catch (IOException e) {
                throw folder.unusable(e);
            }
            try {
                folder.raftFiles().readLog(this::apply);
            } catch (IOException | UncheckedIOException | IllegalStateException e) {
                damage = String.valueOf(e.getMessage());
            }
            return store;
        }

        private void apply(LogEntryProto logged) {
            if (logged.getIndex() <= index) {
                return;
            }
            if (logged.getIndex() != index + 1) {
                throw new IllegalStateException("entry " + (index + 1) + " is missing");
            }
            try {
                Entry entry = logged.hasStateMachineLogEntry()
                        ? LogRecord.decode(logged.getStateMachineLogEntry().getLogData(), logged.getIndex())
                        : null;
                if (entry != null) {
                    ledger.apply(entry, logged.getTerm());
                }
                index++;
            } catch (UnreadableException e) {
                throw new UncheckedIOException(e.getMessage(), e);
            }
        }
    }
}
