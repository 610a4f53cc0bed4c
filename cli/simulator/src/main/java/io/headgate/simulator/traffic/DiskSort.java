package io.headgate.simulator.traffic;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A stable sort in bounded memory. Each batch is sorted and written to a temporary file, which it shares with the batch
 * before if it follows on from it. So input that is in order makes one file, whatever its length.
 */
public final class DiskSort implements AutoCloseable {
    static final int BATCH_BYTES = 16 << 20;
    static final int MAX_FILES = 900;

    private static final int ENTRY_OVERHEAD_BYTES = 48;
    private static final int BUFFER_BYTES = 32 << 10;

    /** Bytes, and the number that they are sorted by. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    public record Entry(long key, byte[] bytes) {}

    private final int batchBytes;
    private final List<Entry> batch = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long bytesInBatch;

    public DiskSort() {
        this(BATCH_BYTES);
    }

    DiskSort(int batchBytes) {
        this.batchBytes = batchBytes;
    }

    public void add(long key, byte[] bytes) {
        batch.add(new Entry(key, bytes));
        bytesInBatch += bytes.length + ENTRY_OVERHEAD_BYTES;
        if (bytesInBatch >= batchBytes) {
            spill();
        }
    }

    /** Everything added so far. A new iterator ends the use of the last one. */
    public Iterator<Entry> sorted() {
        if (runs.isEmpty()) {
            batch.sort(Comparator.comparingLong(Entry::key));
            return batch.iterator();
        }
        spill();
        PriorityQueue<Cursor> cursors = new PriorityQueue<>(
                Comparator.<Cursor>comparingLong(cursor -> cursor.head.key()).thenComparingInt(cursor -> cursor.order));
        runs.forEach(run -> cursors.add(new Cursor(run, cursors.size())));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !cursors.isEmpty();
            }

            @Override
            public Entry next() {
                Cursor first = cursors.remove();
                Entry entry = first.head;
                if (first.left > 0) {
                    first.head = first.read();
                    cursors.add(first);
                }
                return entry;
            }
        };
    }

    @Override
    public void close() {
        try {
            for (Run run : runs) {
                run.file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    int files() {
        return runs.size();
    }

    private void spill() {
        if (batch.isEmpty()) {
            return;
        }
        batch.sort(Comparator.comparingLong(Entry::key));
        try {
            if (runs.isEmpty() || batch.get(0).key() < runs.get(runs.size() - 1).lastKey) {
                if (runs.size() == MAX_FILES) {
                    throw new InputException("too many rows are out of order to sort them; sort the trace by time");
                }
                runs.add(new Run());
            }
            runs.get(runs.size() - 1).append(batch);
        } catch (IOException e) {
            throw failure(e);
        }
        batch.clear();
        bytesInBatch = 0;
    }

    private static UncheckedIOException failure(IOException e) {
        return new UncheckedIOException(
                "cannot use a temporary file in " + System.getProperty("java.io.tmpdir") + ": " + e.getMessage(), e);
    }

    private static final class Run {
        // Traces hold credentials. On Unix this unlinks the file at once, so not even a kill leaves it behind.
        final FileChannel file = FileChannel.open(
                Files.createTempFile("headgate-", ".sort"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);

        long entries;
        long lastKey;

        Run() throws IOException {}

        void append(List<Entry> sorted) throws IOException {
            DataOutputStream out = new DataOutputStream(
                    new BufferedOutputStream(Channels.newOutputStream(file.position(file.size())), BUFFER_BYTES));
            for (Entry entry : sorted) {
                out.writeLong(entry.key());
                out.writeInt(entry.bytes().length);
                out.write(entry.bytes());
                lastKey = entry.key();
            }
            out.flush();
            entries += sorted.size();
        }
    }

    private static final class Cursor {
        final int order;
        final DataInputStream in;
        long left;
        Entry head;

        Cursor(Run run, int order) {
            this.order = order;
            this.left = run.entries;
            try {
                this.in = new DataInputStream(
                        new BufferedInputStream(Channels.newInputStream(run.file.position(0)), BUFFER_BYTES));
            } catch (IOException e) {
                throw failure(e);
            }
            this.head = read();
        }

        Entry read() {
            try {
                long key = in.readLong();
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                left--;
                return new Entry(key, bytes);
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }
}
