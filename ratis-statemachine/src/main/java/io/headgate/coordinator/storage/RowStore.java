package io.headgate.coordinator.storage;

import com.google.protobuf.ByteString;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.protocol.ClusterCalls.BackupPage;
import io.headgate.protocol.StoredFormat;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Snapshot;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * The ledger's rows in RocksDB. The Raft log is the only write-ahead log, so after a crash only a checkpoint can be
 * trusted, and a store always starts as a copy of one. One thread at a time may use it.
 */
public final class RowStore implements AutoCloseable {
    private static final long WRITE_BUFFER_BYTES = 16 << 20;
    private static final int MAX_QUEUED_WRITES = 8;
    private static final int MAX_OPEN_FILES = 256;
    private static final long MAX_MANIFEST_BYTES = 4 << 20;
    private static final long MAX_INFO_LOG_BYTES = 1 << 20;

    private final Options options = anonymousOptions()
            .setWriteBufferSize(WRITE_BUFFER_BYTES)
            .setMaxOpenFiles(MAX_OPEN_FILES)
            .setMaxManifestFileSize(MAX_MANIFEST_BYTES)
            .setAllowFAllocate(false)
            .setAvoidFlushDuringShutdown(true)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setMaxLogFileSize(MAX_INFO_LOG_BYTES)
            .setKeepLogFileNum(2);
    private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
    private final RocksDB database;
    private final ExecutorService writer =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("headgate-rows", true));
    private final Deque<CompletableFuture<Void>> writes = new ArrayDeque<>();

    /** Guarded by this object's lock, which keeps a view's reads apart from {@link #close}. */
    private final Set<View> views = new HashSet<>();

    private RowStore(Path folder, boolean create) throws RocksDBException {
        try {
            database = RocksDB.open(options.setCreateIfMissing(create), folder.toString());
        } catch (RocksDBException e) {
            unlogged.close();
            options.close();
            throw e;
        }
    }

    /** Replaces whatever is in the folder with the snapshot, if any, and passes on each of its rows in order. */
    public static RowStore rebuild(Path folder, @Nullable SnapshotInfo snapshot, Consumer<Row> restore)
            throws IOException {
        FileUtils.deleteFully(folder);
        DurableFiles.createPrivate(folder);
        if (snapshot == null) {
            try {
                return new RowStore(folder, true);
            } catch (RocksDBException e) {
                throw new IOException(e.getMessage(), e);
            }
        }
        for (FileInfo file : snapshot.getFiles()) {
            Files.copy(file.getPath(), folder.resolve(file.getPath().getFileName()));
        }
        RowStore store = null;
        try {
            store = new RowStore(folder, false);
            store.readAll(snapshot.getIndex(), restore);
            return store;
        } catch (RocksDBException | RuntimeException e) {
            if (store != null) {
                store.close();
            }
            throw UnreadableException.damaged(
                    "snapshot " + snapshot.getFiles().get(0).getPath().getParent(), String.valueOf(e.getMessage()));
        }
    }

    /**
     * For each key, puts its row or, if there is none, deletes it. Another thread does so, since the rows of a large
     * apply would hold up commits for seconds. A later call reports its failure.
     */
    public void write(Map<RowKey, Optional<Row>> changes) throws IOException {
        awaitWrites(MAX_QUEUED_WRITES - 1);
        writes.add(CompletableFuture.runAsync(() -> writeNow(changes), writer));
    }

    /** The rows as the writes so far leave them. The view lasts until it, or the store, is closed. */
    public CompletableFuture<View> view() {
        List<CompletableFuture<Void>> earlier = List.copyOf(writes);
        return CompletableFuture.supplyAsync(
                () -> {
                    // All are done by now, and one that failed fails the view.
                    earlier.forEach(CompletableFuture::join);
                    synchronized (this) {
                        View view = new View(database.getSnapshot());
                        views.add(view);
                        return view;
                    }
                },
                writer);
    }

    private void awaitWrites(int mayRemain) throws IOException {
        try {
            while (writes.size() > mayRemain
                    || (!writes.isEmpty() && writes.element().isDone())) {
                // A failed write stays first, so no checkpoint is ever taken without it.
                writes.element().join();
                writes.remove();
            }
        } catch (CompletionException e) {
            throw new IOException(
                    String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()), e);
        }
    }

    private void writeNow(Map<RowKey, Optional<Row>> changes) {
        try (WriteBatch batch = new WriteBatch()) {
            for (Map.Entry<RowKey, Optional<Row>> change : changes.entrySet()) {
                byte[] key = RowKeys.of(change.getKey());
                if (change.getValue().isPresent()) {
                    batch.put(key, StoredFormat.ROW.encode(change.getValue().get()));
                } else {
                    batch.delete(key);
                }
            }
            database.write(unlogged, batch);
        } catch (RocksDBException e) {
            throw new CompletionException(e);
        }
    }

    /** Writes a durable copy, which holds the entries up to {@code index}, to a folder that does not exist yet. */
    void checkpoint(Path folder, long index) throws IOException {
        awaitWrites(0);
        try (Checkpoint checkpoint = Checkpoint.create(database)) {
            database.put(unlogged, RowKeys.CHECKPOINT_INDEX, indexBytes(index));
            checkpoint.createCheckpoint(folder.toString());
        } catch (RocksDBException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        // Last in the queue, since a write to a closed database crashes the process.
        CompletableFuture.runAsync(() -> {}, writer).join();
        writer.shutdown();
        synchronized (this) {
            List.copyOf(views).forEach(View::close);
        }
        database.close();
        unlogged.close();
        options.close();
    }

    private void readAll(long index, Consumer<Row> restore) throws RocksDBException {
        // RocksDB opens a manifest that has lost its end without complaint, as an older state.
        if (!Arrays.equals(database.get(RowKeys.CHECKPOINT_INDEX), indexBytes(index))) {
            throw new RocksDBException("it does not reach entry " + index);
        }
        try (ReadOptions once = new ReadOptions().setFillCache(false);
                RocksIterator rows = database.newIterator(once)) {
            rows.seek(RowKeys.CHECKPOINT_INDEX);
            for (rows.next(); rows.isValid(); rows.next()) {
                restore.accept(StoredFormat.ROW.decode(rows.value()));
            }
            // A bad block only ends the iteration early.
            rows.status();
        }
    }

    /** By default RocksDB writes the host's name into each file, and snapshots travel. */
    private static Options anonymousOptions() {
        Properties host = new Properties();
        host.setProperty("db_host_id", "headgate");
        try (DBOptions database = DBOptions.getDBOptionsFromProps(host);
                ColumnFamilyOptions rows = new ColumnFamilyOptions()) {
            return new Options(database, rows);
        }
    }

    private static byte[] indexBytes(long index) {
        return ByteBuffer.allocate(Long.BYTES).putLong(index).array();
    }

    /** The rows at one moment. It copies nothing, and any thread may read it. */
    public final class View implements RowPages, AutoCloseable {
        private static final int PAGE_BYTES = 1 << 20;

        private final Snapshot moment;

        private View(Snapshot moment) {
            this.moment = moment;
        }

        /**
         * The rows whose keys follow {@code after}, which is empty for the first page.
         *
         * @throws CancellationException if the view has been closed
         */
        @Override
        public BackupPage page(ByteString after) throws UnreadableException {
            synchronized (RowStore.this) {
                if (!views.contains(this)) {
                    throw new CancellationException();
                }
                try (ReadOptions then = new ReadOptions().setSnapshot(moment).setFillCache(false);
                        RocksIterator rows = database.newIterator(then)) {
                    byte[] last = after.isEmpty() ? RowKeys.CHECKPOINT_INDEX : after.toByteArray();
                    // The least key above it.
                    rows.seek(Arrays.copyOf(last, last.length + 1));
                    List<ByteString> page = new ArrayList<>();
                    for (long bytes = 0; bytes < PAGE_BYTES && rows.isValid(); rows.next()) {
                        ByteString row = ByteString.copyFrom(rows.value());
                        page.add(row);
                        bytes += row.size();
                        last = rows.key();
                    }
                    rows.status();
                    return new BackupPage(page, rows.isValid() ? ByteString.copyFrom(last) : ByteString.EMPTY);
                } catch (RocksDBException e) {
                    throw UnreadableException.damaged("the live database", String.valueOf(e.getMessage()));
                }
            }
        }

        @Override
        public void close() {
            synchronized (RowStore.this) {
                if (views.remove(this)) {
                    database.releaseSnapshot(moment);
                }
            }
        }
    }
}
