package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Outlook;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Looks at each key with demand when it is due: retries its waiters, and tells the leader what is new. Control thread only. */
final class Reviews {
    private static final long WAITING_REVIEW_NANOS = 40_000_000;
    private static final long BUSY_REVIEW_NANOS = 100_000_000;
    private static final long REPEAT_NANOS = 1_000_000_000;
    private static final long REPEAT_SATURATED_NANOS = 500_000_000;

    /** A flood of keys must not keep the control thread from its heartbeats. */
    private static final int MAX_REVIEWS_PER_STEP = 2_000;

    private final Asks asks;
    private final Decider decider;
    private final LongSupplier clock;
    private final Consumer<Demand> reports;
    private final NavigableSet<KeyDemand> schedule = new TreeSet<>((a, b) -> a.reviewAtNanos != b.reviewAtNanos
            ? Long.signum(a.reviewAtNanos - b.reviewAtNanos)
            : Long.compare(a.order, b.order));
    private long scheduled;

    Reviews(Asks asks, Decider decider, LongSupplier clock, Consumer<Demand> reports) {
        this.asks = asks;
        this.decider = decider;
        this.clock = clock;
        this.reports = reports;
    }

    /** Returns the nanos until the next review is due. */
    long run() {
        for (int done = 0; done < MAX_REVIEWS_PER_STEP; done++) {
            // By turns, so that neither new keys nor waiters' deadlines starve the other.
            KeyDemand signalled = asks.poll();
            if (signalled != null) {
                review(signalled, true);
            }
            long dueInNanos = schedule.isEmpty() ? Long.MAX_VALUE : schedule.first().reviewAtNanos - clock.getAsLong();
            if (dueInNanos <= 0) {
                review(schedule.first(), false);
            } else if (signalled == null) {
                return dueInNanos;
            }
        }
        return 0;
    }

    /** Gives every waiter its answer, once the leases have been revoked. */
    void releaseWaiters() {
        for (KeyDemand signalled = asks.poll(); signalled != null; signalled = asks.poll()) {
            review(signalled, true);
        }
        List.copyOf(schedule).forEach(demand -> review(demand, false));
    }

    /** The leader is waiting to hear how the key stands after a grant or a recall. */
    void reportSoon(Allowance allowance, AccountId account) {
        Shard shard = allowance.shardOf(account.key());
        shard.locked(clock, now -> {
            BusyKey busy = shard.busy(account.key());
            if (busy != null && busy.demand != null) {
                busy.demand.urgent = true;
                asks.signal(busy.demand);
            } else if (account.isKey() && (busy != null || shard.spending != null)) {
                // An operator may ask about a key of a quota that is on its slice.
                BusyKey quiet = busy != null ? busy : new BusyKey(allowance, shard, account.key());
                quiet.catchUp(now);
                reports.accept(quiet.describeQuietly(0, now));
            }
        });
    }

    void expect(Allowance allowance, Outlook outlook) {
        allowance.withBusyKey(outlook.account().key(), clock, (busy, now) -> {
            if (busy.demand != null && !busy.demand.predatesWaiters(outlook, now)) {
                busy.demand.expect(outlook, now);
                if (!busy.demand.waiters.isEmpty()) {
                    asks.signal(busy.demand);
                }
            }
        });
    }

    private void review(KeyDemand demand, boolean fromInbox) {
        schedule.remove(demand);
        Shard shard = demand.busy.shard;
        shard.lock();
        // While it is marked as signalled, the waiters that are parked again below do not queue it once more.
        boolean inInbox = demand.signalled && !fromInbox;
        demand.signalled = true;
        List<Waiter> waiters = demand.takeWaiters();
        shard.unlock();
        waiters.forEach(decider::retry);
        shard.locked(clock, now -> {
            demand.signalled = inInbox;
            report(demand, now);
        });
    }

    private void report(KeyDemand demand, long now) {
        BusyKey busy = demand.busy;
        busy.catchUp(now);
        demand.forgiveIfDue(now);
        Demand current = demand.describe(busy.held(now), now);
        boolean active = current.rate() > 0 || current.wantedMicros() > 0;
        boolean settled = active && current.wantedMicros() == 0 && current.pressure() == Demand.Pressure.EASY;
        if (!settled && busy.lease != null && busy.allowance.returnSpent(busy.lease, now)) {
            current = demand.describe(busy.held(now), now);
            demand.urgent = true;
        }
        long repeatNanos = current.pressure() == Demand.Pressure.SATURATED ? REPEAT_SATURATED_NANOS : REPEAT_NANOS;
        Demand last = demand.reported;
        boolean changed = last == null
                || differs(last, current, demand.debtMicros > 0)
                || (busy.shard.spending != null && last.emptyMicros() != current.emptyMicros());
        if ((demand.urgent || changed || (active && now - demand.reportedAtNanos >= repeatNanos))
                && !busy.allowance.retired
                && !busy.allowance.isUnleased()) {
            reports.accept(current);
            demand.reported = current;
            demand.reportedAtNanos = now;
        }
        demand.urgent = false;
        long inNanos;
        if (!demand.waiters.isEmpty()) {
            inNanos = WAITING_REVIEW_NANOS;
            for (Waiter waiter : demand.waiters) {
                inNanos = Math.min(inNanos, waiter.deadlineNanos() - now);
            }
        } else if (demand.debtMicros > 0) {
            inNanos = BUSY_REVIEW_NANOS;
        } else if (active) {
            long patience = demand.meter.patienceNanos();
            inNanos = Math.min(
                    Math.min(repeatNanos, Math.max(BUSY_REVIEW_NANOS, patience / 2)),
                    current.rate() > 0 ? demand.meter.idleAtNanos() - now : BUSY_REVIEW_NANOS);
        } else {
            inNanos = demand.meter.forgottenAtNanos() - now;
            if (inNanos <= 0 && !demand.signalled) {
                asks.forget(demand);
                return;
            }
        }
        if (now - demand.freedAtNanos < Asks.FREED_REPORT_NANOS) {
            inNanos = Math.min(inNanos, Asks.FREED_REPORT_NANOS);
        }
        demand.reviewAtNanos = now + Math.max(1, inNanos);
        demand.order = ++scheduled;
        schedule.add(demand);
    }

    private static boolean differs(Demand last, Demand current, boolean inDebt) {
        return last.pressure() != current.pressure()
                || (last.wantedMicros() != current.wantedMicros() && !inDebt)
                || Math.abs(current.rate() - last.rate()) > Math.max(current.rate(), last.rate()) / 4;
    }
}
