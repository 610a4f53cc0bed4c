package io.headgate.core;

import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.log.Row;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The latest operations. One record holds a whole apply, so that a large one cannot push the others out. */
final class AuditLog {
    static final int MAX_RECORDS = 100_000;
    static final long MAX_BYTES = 128L << 20;
    static final int MAX_ITEMS = 100;
    private static final long MAX_ITEM_BYTES = 256 << 10;

    final NavigableMap<Long, AuditRecord> records = new TreeMap<>();
    private final RowChanges rows;
    private long bytes;

    AuditLog(RowChanges rows) {
        this.rows = rows;
    }

    static List<AuditRecord.Item> firstOf(List<AuditRecord.Item> items) {
        return Sizes.first(items.iterator(), MAX_ITEMS, MAX_ITEM_BYTES, Sizes::of);
    }

    static long sizeOf(AuditRecord record) {
        return Sizes.of(record.author())
                + record.changes().stream().mapToLong(Sizes::of).sum();
    }

    long nextSequence() {
        return records.isEmpty() ? 1 : records.lastKey() + 1;
    }

    void add(AuditRecord.Operation operation, Author author, List<AuditRecord.Item> items) {
        if (items.isEmpty()) {
            return;
        }
        AuditRecord record = new AuditRecord(nextSequence(), operation, author, items.size(), firstOf(items));
        restore(record);
        rows.put(new Row.AuditRow(record));
        while (records.size() > MAX_RECORDS || bytes > MAX_BYTES) {
            AuditRecord oldest = records.pollFirstEntry().getValue();
            bytes -= sizeOf(oldest);
            rows.delete(new Row.AuditRow(oldest));
        }
    }

    void restore(AuditRecord record) {
        records.put(record.sequence(), record);
        bytes += sizeOf(record);
    }
}
