package io.headgate.coordinator.storage;

import io.headgate.core.Ledger;
import io.headgate.model.StartupException;
import io.headgate.protocol.MalformedException;
import io.headgate.protocol.StoredFormat;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/**
 * A coordinator's folder. {@link #inspect} only reads, so a start that fails before {@link #claim} changes nothing.
 * The thread that starts the coordinator opens and closes it. This object's lock guards what the marker says.
 */
public final class DataFolder implements AutoCloseable {
    private static final String MARKER = "headgate.properties";
    private static final String LOCK = "headgate.lock";

    /** The system's words, and Ratis's when it starts. */
    private static final Pattern DISK_FULL = Pattern.compile("No space left on device|Disk quota exceeded|NO_SPACE");

    /** What a new volume, or a first start that was cut short, may have left. */
    private static final Set<String> HARMLESS = Set.of("lost+found", LOCK, MARKER + DurableFiles.PARTIAL_SUFFIX);

    /** POSIX drops a process's lock when any of its channels to the file closes, so a second one must never open. */
    private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final String node;
    private final RaftFiles raftFiles;
    private List<String> founders = List.of();
    private List<String> members = List.of();
    private boolean catchingUp;
    private boolean restoring;
    private volatile @Nullable String cluster;
    private @Nullable Path lockedPath;
    private @Nullable FileChannel lockChannel;

    private DataFolder(Path path, String node) {
        this.path = path.toAbsolutePath();
        this.node = node;
        this.raftFiles = new RaftFiles(raft());
    }

    /** Checks that the folder is new or is this node's, and locks it if it is. Throws {@link StartupException}. */
    public static DataFolder inspect(Path path, String node) {
        DataFolder folder = new DataFolder(path, node);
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
                    writeMarker();
                }
            }
            DurableFiles.createPrivate(raft());
            raftFiles.dropTornEntry();
            // In the temporary folder, each kill -9 would leave another copy of the library.
            NativeLibraryLoader.getInstance()
                    .loadLibrary(Files.createDirectories(path.resolve("native")).toString());
            RocksDB.loadLibrary();
        } catch (IOException | UnsatisfiedLinkError e) {
            throw unusable(e);
        }
    }

    /** Opens the folder of a coordinator that is not running, whichever that is. */
    static DataFolder ofStopped(Path path) {
        DataFolder folder = new DataFolder(path, "");
        try {
            if (!Files.exists(path.resolve(MARKER))) {
                throw new IOException("it is not a coordinator's folder: there is no " + MARKER);
            }
            return inspect(path, folder.readMarker().getProperty("node", ""));
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    /** Whether it holds nothing that Raft may rely on. A node that stopped while catching up starts over. */
    public synchronized boolean isBlank() {
        return catchingUp || restoring || !raftFiles.hasVote();
    }

    /** Taken for blank, a folder whose restore was cut short would found a cluster with no policies. */
    public synchronized void checkNotRestoring() {
        if (restoring) {
            throw unusable(new IOException("a restore into it was cut short; run the restore again"));
        }
    }

    synchronized void markRestoring(boolean underWay) throws IOException {
        restoring = underWay;
        writeMarker();
    }

    public synchronized boolean wasCatchingUp() {
        return catchingUp;
    }

    /** The members that Raft starts from: none once the log has given it a list, or for a node that joins. */
    public synchronized List<String> founders() {
        return members.isEmpty() ? founders : List.of();
    }

    /** The members when the folder was opened. */
    public synchronized List<String> members() {
        return members.isEmpty() ? founders : members;
    }

    /** Prepares a blank folder for a new cluster of these members or, if there are none, to be added to one. */
    public synchronized void begin(List<String> newFounders) throws IOException {
        FileUtils.deleteFully(raftFiles.group());
        founders = newFounders;
        members = List.of();
        cluster = null;
        catchingUp = false;
        writeMarker();
    }

    /** Prepares a blank folder for a member that may have voted in any term up to this one. */
    public synchronized void beginCatchingUp(List<String> present, long term) throws IOException {
        founders = present;
        members = List.of();
        catchingUp = true;
        writeMarker();
        FileUtils.deleteFully(raftFiles.group());
        raftFiles.spendVote(term, node);
    }

    public synchronized void caughtUp() throws IOException {
        catchingUp = false;
        writeMarker();
    }

    RaftFiles raftFiles() {
        return raftFiles;
    }

    /** A name for the ledger's cluster, once it is founded. It is stored, so it must never change. */
    public static @Nullable String clusterOf(Ledger ledger) {
        return ledger.identity()
                .map(identity -> HexFormat.of().toHexDigits(identity.incarnation()))
                .orElse(null);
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
    public synchronized void bindTo(String ledgersCluster) throws IOException {
        if (cluster == null) {
            cluster = ledgersCluster;
            writeMarker();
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
        return new StartupException("cannot use " + this + ": " + explain(failure), failure);
    }

    /** Words Ratis's failure to load the folder. What is not the system's doing is damage. */
    public StartupException unloadable(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof UnreadableException)) {
            cause = cause.getCause();
        }
        boolean explained = cause instanceof UnreadableException
                || cause instanceof FileSystemException
                || cause instanceof FileNotFoundException
                || cause instanceof VirtualMachineError
                || DISK_FULL.matcher(String.valueOf(cause.getMessage())).find();
        return unusable(
                explained ? cause : UnreadableException.damaged(toString(), String.valueOf(cause.getMessage())));
    }

    /** The cause of a failure and, for a full disk, what to do. */
    public static String explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (DISK_FULL.matcher(String.valueOf(cause.getMessage())).find()) {
                return "its disk is full; free some space and start it again, with nothing lost, or replace its folder (docs/runbook.md)";
            }
        }
        return failure instanceof AccessDeniedException
                ? "permission denied on " + failure.getMessage()
                : failure instanceof IOException
                                || failure instanceof LinkageError
                                || failure instanceof MalformedException
                        ? String.valueOf(failure.getMessage())
                        : failure.toString();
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
    private synchronized boolean checkInitialised() throws IOException {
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
        Properties marker = readMarker();
        if (!node.equals(marker.getProperty("node"))) {
            throw new IOException("it belongs to coordinator " + marker.getProperty("node") + ", not " + node);
        }
        founders = Stream.of(marker.getProperty("founders", "").split(","))
                .filter(id -> !id.isEmpty())
                .toList();
        catchingUp = Boolean.parseBoolean(marker.getProperty("catching_up"));
        restoring = Boolean.parseBoolean(marker.getProperty("restoring"));
        cluster = marker.getProperty("cluster");
        if (cluster != null && !catchingUp && !(raftFiles.hasVote() && raftFiles.hasEntries())) {
            // Ratis would format a new store without a word, and the node would forget what it has promised.
            throw UnreadableException.damaged(toString(), "its Raft log or vote is missing");
        }
        members = isBlank() ? List.of() : raftFiles.members();
        return true;
    }

    private Properties readMarker() throws IOException {
        Properties marker = new Properties();
        try (InputStream text = Files.newInputStream(path.resolve(MARKER))) {
            marker.load(text);
        } catch (IllegalArgumentException e) {
            throw UnreadableException.damaged(toString(), MARKER + " does not parse");
        }
        UnreadableException.checkFormat(toString(), marker.getProperty("format", ""));
        return marker;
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

    private synchronized void writeMarker() throws IOException {
        DurableFiles.write(
                path.resolve(MARKER),
                "format=" + StoredFormat.VERSION + "\nnode=" + node + "\nfounders=" + String.join(",", founders) + "\n"
                        + (catchingUp ? "catching_up=true\n" : "")
                        + (restoring ? "restoring=true\n" : "") + (cluster == null ? "" : "cluster=" + cluster + "\n"));
    }
}
