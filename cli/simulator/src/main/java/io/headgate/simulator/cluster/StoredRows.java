package io.headgate.simulator.cluster;

import io.headgate.core.Ledger;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A ledger's rows as a disk would keep them, so that each new leader proves that nothing lives only in memory. */
public final class StoredRows {
    private static final List<Class<?>> RESTORE_ORDER = List.of(
            Row.LedgerRow.class, Row.PolicyRow.class, Row.HolderRow.class, Row.AccountRow.class, Row.EventRow.class);

    private final Map<RowKey, Row> rows = new LinkedHashMap<>();

    void save(Ledger ledger) {
        ledger.drainChanges(row -> rows.put(row.key(), row), rows::remove);
    }

    Ledger load() {
        Ledger ledger = new Ledger();
        rows.values().stream()
                .sorted(Comparator.comparingInt(row -> RESTORE_ORDER.indexOf(row.getClass())))
                .forEach(ledger::restore);
        return ledger;
    }
}
