package io.headgate.core;

import io.headgate.model.log.Pending;
import io.headgate.model.log.Row;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The versions that wait for their time, one for each policy at most. */
final class Schedule {
    final NavigableMap<String, Pending> byPolicy = new TreeMap<>();
    private final NavigableSet<Pending> byTime = new TreeSet<>(
            Comparator.<Pending>comparingLong(pending -> pending.draft().effectiveAtMillis())
                    .thenComparingLong(Pending::sequence)
                    .thenComparing(pending -> pending.draft().id()));
    private final RowChanges rows;

    Schedule(RowChanges rows) {
        this.rows = rows;
    }

    void put(Pending pending) {
        remove(pending.draft().id());
        restore(pending);
        rows.put(new Row.PendingRow(pending));
    }

    void remove(String policyId) {
        Pending removed = byPolicy.remove(policyId);
        if (removed != null) {
            byTime.remove(removed);
            rows.delete(new Row.PendingRow(removed));
        }
    }

    void restore(Pending pending) {
        byPolicy.put(pending.draft().id(), pending);
        byTime.add(pending);
    }

    /** The first versions that are due, of one apply and one time. They take effect together. */
    List<Pending> due(long nowMillis) {
        if (byTime.isEmpty() || !byTime.first().draft().isDueAt(nowMillis)) {
            return List.of();
        }
        Pending first = byTime.first();
        return byTime.stream()
                .takeWhile(each -> each.sequence() == first.sequence()
                        && each.draft().isDueAt(first.draft().effectiveAtMillis()))
                .toList();
    }
}
