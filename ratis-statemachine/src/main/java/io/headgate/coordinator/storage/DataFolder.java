package io.headgate.coordinator.storage;

import io.headgate.model.StartupException;
import io.headgate.protocol.StoredFormat;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/**
 * A coordinator's folder. {@link #inspect} only reads, so a start that fails before {@link #claim} changes nothing.
 * The thread that starts the coordinator owns it, but the state machine binds it and any thread may ask to what.
 */
public final class DataFolder implements AutoCloseable {
    private static final String MARKER = "headgate.properties";
    private static final String LOCK = "headgate.lock";
    private static final String VOTE = "current/raft-meta";

    /** What a new volume, or a first start that was cut short, may have left. */
    private static final Set<String> HARMLESS = Set.of("lost+found", LOCK, MARKER + DurableFiles.PARTIAL_SUFFIX);

    /** POSIX drops a process's lock when any of its channels to the file closes, so a second one must never open. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final String node;
    private final String members;
    private volatile @Nullable String cluster;
    private @Nullable Path lockedPath;
    private @Nullable FileChannel lockChannel;

    private DataFolder(Path path, String node, Set<String> members) {
        this.path = path.toAbsolutePath();
        this.node = node;
        this.members = String.join(",", new TreeSet<>(members));
    }

    /** Checks that the folder is new or is this node's, and locks it if it is. Throws {@link StartupException}. */
    public static DataFolder inspect(Path path, String node, Set<String> members) {
        DataFolder folder = new DataFolder(path, node, members);
        try {
            if (folder.checkInitialised()) {
                folder.lock();
            }
            return folder;
        } catch (IOException e) {
            folder.close();
            throw folder.unusable(e);
        }
    }

    /** Creates the folder if it is new, and loads RocksDB's native library from it. */
    public void claim() {
        try {
            if (lockChannel == null) {
                Files.createDirectories(path);
                lock();
                // Another process may have come and gone since the inspection.
                if (!checkInitialised()) {
                    writeMarker("");
                }
            }
            DurableFiles.createPrivate(raft());
            // In the temporary folder, each kill -9 would leave another copy of the library.
            NativeLibraryLoader.getInstance()
                    .loadLibrary(Files.createDirectories(path.resolve("native")).toString());
            RocksDB.loadLibrary();
        } catch (IOException | UnsatisfiedLinkError e) {
            throw unusable(e);
        }
    }

    public Path path() {
        return path;
    }

    /** The Raft log, the vote and the snapshots. */
    public Path raft() {
        return path.resolve("raft");
    }

    /** The live database, which is rebuilt at each start. */
    public Path rows() {
        return path.resolve("rows");
    }

    /** The cluster whose ledger this folder holds, once it holds one. */
    public @Nullable String cluster() {
        return cluster;
    }

    /** Records the cluster the first time, and refuses any other from then on. */
    public void bindTo(String ledgersCluster) throws IOException {
        if (cluster == null) {
            writeMarker("cluster=" + ledgersCluster + "\n");
            cluster = ledgersCluster;
        } else if (!ledgersCluster.equals(cluster)) {
            throw otherCluster("its ledger", ledgersCluster);
        }
    }

    /** Words the finding that {@code what} is not of this folder's cluster. */
    public IOException otherCluster(String what, String itsCluster) {
        return new IOException("it belongs to cluster " + cluster + ", but " + what + " belongs to cluster "
                + itsCluster + "; check --data-dir and --peers");
    }

    /** Words a failure to read or write the folder for the operator. */
    public StartupException unusable(Throwable failure) {
        if (failure instanceof UnreadableException) {
            return new StartupException(String.valueOf(failure.getMessage()), failure);
        }
        String cause = failure instanceof AccessDeniedException
                ? "permission denied on " + failure.getMessage()
                : failure.getMessage();
        return new StartupException("cannot use " + this + ": " + cause, failure);
    }

    @Override
    public String toString() {
        return "data folder " + path;
    }

    @Override
    public void close() {
        try {
            if (lockChannel != null) {
                lockChannel.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            if (lockedPath != null) {
                LOCKED_HERE.remove(lockedPath);
                lockedPath = null;
            }
        }
    }

    /** Returns false for a folder that is missing or empty, and throws for one that is not this node's. */
    private boolean checkInitialised() throws IOException {
        if (!Files.exists(path)) {
            return false;
        }
        if (!Files.isDirectory(path)) {
            throw new IOException("it is not a folder");
        }
        if (!Files.exists(path.resolve(MARKER))) {
            if (DurableFiles.list(path).stream()
                    .allMatch(child -> HARMLESS.contains(child.getFileName().toString()))) {
                return false;
            }
            throw new IOException("it is not empty and has no " + MARKER + "; give a new or empty folder");
        }
        Properties marker = new Properties();
        try (InputStream text = Files.newInputStream(path.resolve(MARKER))) {
            marker.load(text);
        } catch (IllegalArgumentException e) {
            throw UnreadableException.damaged(toString(), MARKER + " does not parse");
        }
        UnreadableException.checkFormat(toString(), marker.getProperty("format", ""));
        if (!node.equals(marker.getProperty("node"))) {
            throw new IOException("it belongs to coordinator " + marker.getProperty("node") + ", not " + node);
        }
        if (!members.equals(marker.getProperty("members"))) {
            throw new IOException(
                    "it belongs to a cluster of " + marker.getProperty("members") + ", but --peers names " + members);
        }
        cluster = marker.getProperty("cluster");
        if (cluster != null && !hasVote()) {
            // Ratis would format a new store without a word, and the node would forget what it has promised.
            throw UnreadableException.damaged(toString(), "its Raft log and vote are missing");
        }
        return true;
    }

    private boolean hasVote() throws IOException {
        if (!Files.isDirectory(raft())) {
            return false;
        }
        return DurableFiles.list(raft()).stream().anyMatch(group -> Files.exists(group.resolve(VOTE)));
    }

    private void lock() throws IOException {
        Path real = path.toRealPath();
        if (LOCKED_HERE.add(real)) {
            lockedPath = real;
            lockChannel = FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lockChannel.tryLock() != null) {
                return;
            }
        }
        throw new IOException("it is locked by a coordinator that is running");
    }

    private void writeMarker(String more) throws IOException {
        DurableFiles.write(
                path.resolve(MARKER),
                "format=" + StoredFormat.VERSION + "\nnode=" + node + "\nmembers=" + members + "\n" + more);
    }
}
