package io.headgate.core;

import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The control plane's rows that have changed since they were last stored. */
final class RowChanges {
    private Map<RowKey, Optional<Row>> changes = new LinkedHashMap<>();

    void put(Row row) {
        changes.put(row.key(), Optional.of(row));
    }

    void delete(Row row) {
        changes.put(row.key(), Optional.empty());
    }

    void drain(Consumer<Row> put, Consumer<RowKey> delete) {
        changes.forEach((key, row) -> row.ifPresentOrElse(put, () -> delete.accept(key)));
        changes = new LinkedHashMap<>();
    }
}
