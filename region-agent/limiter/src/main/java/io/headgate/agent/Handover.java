package io.headgate.agent;

import io.headgate.model.stream.Demand;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Gets accounts for the keys that have spent most of a quota's standing slices, before the holder leaves. The slices go back
 * with only what no key has spent, so otherwise one busy key's usage would count against every key. Control thread only.
 */
final class Handover {
    /** Under all policies together. */
    static final int MAX_KEYS = 20_000;

    private static final long LONGEST_NANOS = 1_500_000_000;

    private record Asked(Allowance allowance, long key) {}

    private final Deque<Asked> asked = new ArrayDeque<>();
    private final long deadlineNanos;

    Handover(Collection<Allowance> allowances, LongSupplier clock, Consumer<Demand> reports) {
        deadlineNanos = clock.getAsLong() + LONGEST_NANOS;
        List<Allowance> quotas = allowances.stream()
                .filter(allowance -> allowance instanceof QuotaAllowance && !allowance.isUnleased())
                .filter(allowance -> allowance.sum(KeyTable::size) > 0)
                .toList();
        for (Allowance allowance : quotas) {
            allowance.withAllLocks(clock, now -> ask(allowance, MAX_KEYS / quotas.size(), reports, now));
        }
    }

    boolean isDone(long nowNanos) {
        while (!asked.isEmpty()
                && asked.element().allowance().leaseOf(asked.element().key()) != null) {
            asked.remove();
        }
        return asked.isEmpty() || nowNanos - deadlineNanos >= 0;
    }

    private void ask(Allowance allowance, int mostKeys, Consumer<Demand> reports, long nowNanos) {
        long full = allowance.standing.bucket.credit(nowNanos);
        Arrays.stream(allowance.shards).forEach(shard -> shard.catchUpAll(nowNanos));
        long[] spent = Arrays.stream(allowance.shards)
                .flatMapToLong(shard -> Arrays.stream(shard.table.debts(full)))
                .sorted()
                .toArray();
        long leftBehind = spent.length > mostKeys ? Math.max(0, spent[spent.length - 1 - mostKeys]) : 0;
        for (Shard shard : allowance.shards) {
            shard.table.forEachEmptierThan(full + leftBehind, key -> {
                asked.add(new Asked(allowance, key));
                // The least demand for which the leader opens an account.
                reports.accept(new BusyKey(allowance, shard, key).describeQuietly(1, nowNanos));
            });
        }
    }
}
