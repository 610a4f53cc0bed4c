package io.headgate.core;

import io.headgate.model.stream.ShadowTally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The latest tallies of each holder's shadow policies. It is soft state: a new leader has them again within seconds. */
final class ShadowBoard {
    private final Tables tables;
    private final Map<String, Map<Long, ShadowTally>> byPolicy = new HashMap<>();

    ShadowBoard(Tables tables) {
        this.tables = tables;
    }

    void post(Holder holder, ShadowTally tally) {
        if (isCurrent(tally)) {
            byPolicy.computeIfAbsent(tally.policyId(), id -> new TreeMap<>()).put(holder.id, tally);
        }
    }

    /** Forgets the holders and versions that are gone. */
    void prune() {
        byPolicy.values().removeIf(tallies -> {
            tallies.entrySet()
                    .removeIf(tally -> !tables.holders.containsKey(tally.getKey()) || !isCurrent(tally.getValue()));
            return tallies.isEmpty();
        });
    }

    ShadowTally total(String policyId, long version) {
        return byPolicy.getOrDefault(policyId, Map.of()).values().stream()
                .filter(tally -> tally.version() == version)
                .reduce(new ShadowTally(policyId, version, 0, 0, 0, 0, List.of()), ShadowTally::plus);
    }

    private boolean isCurrent(ShadowTally tally) {
        Book book = tables.books.get(tally.policyId());
        return book != null && book.version() == tally.version();
    }
}
