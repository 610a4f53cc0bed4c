package io.headgate.coordinator.storage;

import io.headgate.protocol.StoredFormat;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.SnapshotRetentionPolicy;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots in Ratis's state machine folder: each is a RocksDB checkpoint and a format number, in a folder named
 * for its last entry. Any thread may ask for the latest; the state machine's lock guards everything else.
 */
public final class Snapshots implements StateMachineStorage {
    /** The one before the latest stays, since a follower may still be receiving it. */
    public static final int RETAINED = 2;

    /** Where the log of a restored cluster starts. */
    static final TermIndex RESTORED = TermIndex.valueOf(1, 1);

    private static final Pattern NAME = Pattern.compile("snapshot-([0-9]{1,18})-([0-9]{1,18})");
    private static final Pattern LOG_SEGMENT = Pattern.compile("log_(?:inprogress_)?([0-9]{1,18})(?:-[0-9]+)?");
    private static final String FORMAT_FILE = "FORMAT";
    private static final String PARTIAL = "partial";
    private static final long LEAST_ROOM_BYTES = 1 << 20;

    private @Nullable Path group;
    private Set<File> transfers = Set.of();
    private volatile @Nullable SnapshotInfo latest;

    @Override
    public void init(RaftStorage storage) throws IOException {
        at(storage.getStorageDir().getRoot().toPath()).recover();
        checkLogFollowsSnapshot();
    }

    /** Sets the Raft group's folder. */
    Snapshots at(Path groupFolder) {
        group = groupFolder;
        return this;
    }

    void recover() throws IOException {
        undoInterruptedInstallation();
        Files.createDirectories(folder());
    }

    /** The index of the newest snapshot on disk, or -1. */
    long newestIndex() throws IOException {
        return !Files.isDirectory(folder())
                ? RaftLog.INVALID_LOG_INDEX
                : newestFirst().stream()
                        .mapToLong(TermIndex::getIndex)
                        .findFirst()
                        .orElse(RaftLog.INVALID_LOG_INDEX);
    }

    /** Finds the latest snapshot on disk, at start or after the leader has installed one. */
    public @Nullable SnapshotInfo load() throws IOException {
        List<TermIndex> all = newestFirst();
        if (!all.isEmpty()) {
            Path snapshot = folderOf(all.get(0));
            Path format = snapshot.resolve(FORMAT_FILE);
            UnreadableException.checkFormat(
                    "snapshot " + snapshot,
                    Files.exists(format)
                            ? Files.readString(format, StandardCharsets.ISO_8859_1)
                                    .strip()
                            : "");
            // Ratis adds a checksum file beside each file that it installs, and would add one to that in turn.
            List<FileInfo> files = DurableFiles.list(snapshot).stream()
                    .filter(file -> !file.toString().endsWith(".md5"))
                    .map(file -> new FileInfo(file, null))
                    .toList();
            latest = new FileListSnapshotInfo(files, all.get(0));
        }
        return latest;
    }

    /** Makes what the leader has sent durable. Ratis does not, and next it deletes the snapshots and log that it had. */
    public void syncReceived() throws IOException {
        DurableFiles.syncTree(group().resolve(RaftStorageDirectory.TMP_DIR_NAME));
    }

    /**
     * Ratis keeps each transfer that was cut short, and tries for ever to receive one that does not fit on the disk.
     *
     * @throws IOException if the disk is full
     */
    public void tidyTransfers() throws IOException {
        File received = group().resolve(RaftStorageDirectory.TMP_DIR_NAME).toFile();
        Set<File> present = new HashSet<>(List.of(Objects.requireNonNullElse(received.listFiles(), new File[0])));
        if (!transfers.containsAll(present)) {
            // A new transfer ends those before it.
            for (File abandoned : transfers) {
                FileUtils.deleteFully(abandoned);
                present.remove(abandoned);
            }
            transfers = present;
        }
        if (!present.isEmpty() && received.getTotalSpace() > 0 && received.getUsableSpace() < LEAST_ROOM_BYTES) {
            throw new IOException("No space left on device, for the leader's snapshot");
        }
    }

    /** Makes it durable that the received snapshot has been moved into place. */
    public void syncInstalled() throws IOException {
        DurableFiles.sync(group());
    }

    /** Takes a snapshot of a store that holds every entry up to {@code applied}, and deletes the oldest. */
    public void take(RowStore rows, TermIndex applied) throws IOException {
        if (applied.getIndex() <= latestIndex()) {
            return;
        }
        Path partial = folder().resolve(PARTIAL);
        FileUtils.deleteFully(partial);
        rows.checkpoint(partial, applied.getIndex());
        DurableFiles.write(partial.resolve(FORMAT_FILE), StoredFormat.VERSION + "\n");
        DurableFiles.rename(partial, folderOf(applied));
        load();
        for (TermIndex old : newestFirst().stream().skip(RETAINED).toList()) {
            FileUtils.deleteFully(folderOf(old));
        }
    }

    /** The index of the last entry in the latest snapshot, or -1. */
    public long latestIndex() {
        SnapshotInfo snapshot = latest;
        return snapshot == null ? RaftLog.INVALID_LOG_INDEX : snapshot.getIndex();
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return latest;
    }

    @Override
    public void format() {}

    /** {@link #take} has done it: Ratis calls this with no lock, while an installation may be replacing the folder. */
    @Override
    public void cleanupOldSnapshots(SnapshotRetentionPolicy policy) {}

    /** Ratis moves the old snapshots aside and then the new one in, and never looks at what a crash leaves of that. */
    private void undoInterruptedInstallation() throws IOException {
        for (Path child : DurableFiles.list(group())) {
            if (child.getFileName().toString().startsWith(folder().getFileName() + ".tmp")) {
                if (Files.exists(folder())) {
                    FileUtils.deleteFully(child);
                } else {
                    DurableFiles.rename(child, folder());
                }
            }
        }
        FileUtils.deleteFully(group().resolve(RaftStorageDirectory.TMP_DIR_NAME));
    }

    /** Ratis would vote and lead, and wait for ever for the entries between the two. */
    private void checkLogFollowsSnapshot() throws IOException {
        Path log = group().resolve(RaftStorageDirectory.CURRENT_DIR_NAME);
        long start = matching(log, LOG_SEGMENT)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .min()
                .orElse(0);
        if (start > newestIndex() + 1) {
            throw UnreadableException.damaged("log " + log, "no snapshot holds the entries before " + start);
        }
    }

    private static Stream<Matcher> matching(Path folder, Pattern name) throws IOException {
        return DurableFiles.list(folder).stream()
                .map(child -> name.matcher(child.getFileName().toString()))
                .filter(Matcher::matches);
    }

    private List<TermIndex> newestFirst() throws IOException {
        return matching(folder(), NAME)
                .map(name -> TermIndex.valueOf(Long.parseLong(name.group(1)), Long.parseLong(name.group(2))))
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    private Path folderOf(TermIndex last) {
        return folder().resolve("snapshot-" + last.getTerm() + "-" + last.getIndex());
    }

    private Path folder() {
        return group().resolve(RaftStorageDirectory.STATE_MACHINE_DIR_NAME);
    }

    private Path group() {
        return Objects.requireNonNull(group, "not initialised");
    }
}
