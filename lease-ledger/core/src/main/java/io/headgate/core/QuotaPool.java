package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Drift;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.log.Spent;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.stream.Comeback;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The pool of a window or a concurrency limit. It stores what is spent, not what is left, so a raise frees the difference
 * and a lowering forgets no usage. Only burst that is full of tokens leaves it.
 */
final class QuotaPool implements Pool {
    /** Past this, times are rounded up to so few parts of the period that the entries fit again. */
    private static final int MAX_SPENT_ENTRIES = 16;

    /** How far a holder's calendar is taken to be ahead of the ledger's, when the holder has not said. */
    private static final long CALENDAR_MARGIN_NANOS = 500_000_000;

    /** Micros, by when they come back. */
    private final NavigableMap<Long, Long> spent = new TreeMap<>();

    private Algorithm.Quota quota;

    QuotaPool(Row.AccountRow row, Algorithm.Quota quota) {
        this.quota = quota;
        row.spent().forEach(entry -> add(entry.micros(), entry.backAtNanos()));
    }

    @Override
    public long tokens(Limit size, Moment now) {
        return Math.max(0, size.burst() - spentMicros(now));
    }

    /** It is more than the pool's size after a lowering below the usage. */
    long spentMicros(Moment now) {
        return outstanding(now).values().stream().reduce(0L, Units::plus);
    }

    @Override
    public void settle(Limit size, Moment now) {
        spent.headMap(timeOf(now), true).clear();
    }

    @Override
    public void lease(Limit size, Share share) {}

    @Override
    public void takeBack(Limit size, Share cut, long cutAtNanos, boolean predatesLowering, Moment now) {
        if (quota instanceof Algorithm.FixedWindow fixed) {
            // A holder that has begun the next window may have spent these tokens in this one.
            add(cut.tokens(), fixed.window().startNanos(cutAtNanos));
            add(cut.emptyBurst(), fixed.window().endNanos(cutAtNanos));
            settle(size, now);
        } else {
            forfeit(cut.emptyBurst(), now);
        }
    }

    @Override
    public void forfeit(long burst, Moment now) {
        add(
                burst,
                quota instanceof Algorithm.FixedWindow fixed
                        ? fixed.window().endNanos(now.calendarNanos() + CALENDAR_MARGIN_NANOS)
                        : now.ledgerNanos()
                                + Drift.surelyPassedNanos(quota.period().toNanos()));
    }

    @Override
    public void revise(Limit size, Algorithm algorithm, Moment now) {
        boolean changed = !algorithm.equals(quota);
        long used = spentMicros(now);
        quota = (Algorithm.Quota) algorithm;
        if (changed) {
            spent.clear();
            forfeit(used, now);
        }
    }

    @Override
    public void fill(Limit size) {
        spent.clear();
    }

    @Override
    public Comeback comeback(Moment now) {
        NavigableMap<Long, Long> rest = outstanding(now);
        return rest.isEmpty()
                ? Comeback.NONE
                : new Comeback(rest.firstKey() - timeOf(now), rest.lastKey() - timeOf(now));
    }

    @Override
    public Row.AccountRow toRow(AccountId id, String label, List<Lease> leases) {
        List<Spent> entries = new ArrayList<>();
        spent.forEach((backAtNanos, micros) -> entries.add(new Spent(micros, backAtNanos)));
        return new Row.AccountRow(id, label, 0, 0, 0, entries, leases);
    }

    private NavigableMap<Long, Long> outstanding(Moment now) {
        return spent.tailMap(timeOf(now), false);
    }

    private long timeOf(Moment now) {
        return quota instanceof Algorithm.FixedWindow ? now.calendarNanos() : now.ledgerNanos();
    }

    private void add(long micros, long backAtNanos) {
        if (micros > 0) {
            spent.merge(backAtNanos, micros, Units::plus);
        }
        if (spent.size() > MAX_SPENT_ENTRIES) {
            long part = quota.period().toNanos() / (MAX_SPENT_ENTRIES - 3);
            Map<Long, Long> exact = Map.copyOf(spent);
            spent.clear();
            exact.forEach((atNanos, each) -> spent.merge(atNanos + Math.floorMod(-atNanos, part), each, Units::plus));
        }
    }
}
