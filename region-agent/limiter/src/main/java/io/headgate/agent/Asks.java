package io.headgate.agent;

import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where decisions leave word for the control thread: which keys have demand, and which requests wait. Any thread
 * calls it, holding the lock of each key concerned.
 */
final class Asks {
    /** The most keys without an account that may be asking for one. Past it, a key stays on its slice. */
    static final int MAX_OPEN_ASKS = 200_000;

    /** The leader hears of freed tokens within this time, and no more often. */
    static final long FREED_REPORT_NANOS = 20_000_000;

    /** A key is in it at most once, so it is no longer than the keys that have demand. */
    private final Queue<KeyDemand> inbox = new ConcurrentLinkedQueue<>();

    private final AtomicInteger openAsks = new AtomicInteger();
    private final AtomicInteger waiters = new AtomicInteger();
    private final int maxWaiters;
    private final Runnable wake;

    Asks(int maxWaiters, Runnable wake) {
        this.maxWaiters = maxWaiters;
        this.wake = wake;
    }

    int waiters() {
        return waiters.get();
    }

    void waiterDone() {
        waiters.decrementAndGet();
    }

    @Nullable
    KeyDemand poll() {
        return inbox.poll();
    }

    /** {@code drainingNanos} is from {@link Purse#debit}, for a key that should ask early, or else -1. */
    void admitted(Charge charge, Subject subject, boolean isNew, long drainingNanos, long now) {
        long cost = charge.cost;
        boolean earlyAsk = charge.demand() == null && drainingNanos >= 0;
        KeyDemand demand = demandOf(charge, subject, now);
        if (demand == null) {
            return;
        }
        if (earlyAsk) {
            demand.meter.seed(charge.spentMicros(), cost, drainingNanos, now);
        } else {
            demand.meter.note(cost, isNew, now);
        }
        demand.admitted(now);
        if (charge.tokens < demand.lowWaterMicros) {
            signal(demand);
        }
    }

    void exhausted(Charge charge, Subject subject, boolean isNew, long retryNanos, long now) {
        KeyDemand demand = demandOf(charge, subject, now);
        if (demand != null) {
            // A hold may end at any moment, so the next request is owed a fresh answer.
            demand.promised(charge.allowance.holds ? 0 : retryNanos, now);
            demand.meter.note(charge.cost, isNew, now);
            if (demand.refused(now) || demand.lowWaterMicros > 0) {
                signal(demand);
            }
        }
    }

    /** Asks for what each short policy lacks. Returns the waiter, or null if the request may not or cannot wait. */
    @Nullable
    Waiter fetch(Charges charges, long waitNanos, @Nullable Waiter retrying, long now) {
        boolean mayWait = retrying == null ? waitNanos > 0 : retrying.deadlineNanos() - now > 0;
        Waiter parked = null;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            KeyDemand demand = charge.standing == Charge.Standing.SHORT ? demandOf(charge, charges.subject, now) : null;
            if (demand == null) {
                continue;
            }
            if (charge.cost > 0) {
                demand.meter.note(charge.cost, retrying == null, now);
            } else {
                // A check is no demand, but the leader answers any report with an outlook.
                demand.urgent |= retrying == null && demand.waiters.isEmpty();
            }
            boolean news;
            if (parked == null && mayWait && (retrying != null || takeWaiterPlace(charge))) {
                parked = retrying != null
                        ? retrying
                        : new Waiter(
                                charges.subject.request.copy(),
                                now + waitNanos,
                                new CompletableFuture<>(),
                                charge.rule.action == Action.SHADOW
                                        ? new Waiter.Shadow(
                                                charge.rule, charge.key, charge.cost, charges.admittedByEnforced)
                                        : null);
                news = demand.waiters.isEmpty() || parked.deadlineNanos() - demand.reviewAtNanos < 0;
                demand.park(parked, charge.cost);
            } else {
                news = charge.cost > 0 && demand.missed(charge.cost, now);
            }
            if (news) {
                signal(demand);
            }
        }
        return parked;
    }

    /** Charges the key whether or not it has the tokens, up to a debt of {@code mostMicros}. The purse has been read. */
    void owe(Purse purse, long micros, long mostMicros, long now) {
        if (purse.source == Reason.OK && purse.tokens >= micros && purse.read(now)) {
            purse.debit(micros, now);
            return;
        }
        KeyDemand demand = demandOf(purse, false, () -> "", micros, now);
        if (demand != null) {
            demand.urgent |= demand.debtMicros == 0;
            demand.debtMicros = Math.max(demand.debtMicros, Math.min(mostMicros, demand.debtMicros + micros));
            demand.debtAtNanos = now;
            purse.read(now);
            if (demand.urgent) {
                signal(demand);
            }
        }
    }

    /** Tokens have come back to the key before their time, and another holder may be refusing for want of them. */
    void freed(Purse purse, long now) {
        KeyDemand demand =
                purse.hasAccount() ? demandOf(purse, false, () -> "", Units.MICROS_PER_TOKEN, now) : purse.demand();
        if (demand != null) {
            demand.urgent = true;
            if (now - demand.freedAtNanos >= FREED_REPORT_NANOS
                    || demand.reviewAtNanos - now > FREED_REPORT_NANOS
                    || !demand.waiters.isEmpty()) {
                demand.freedAtNanos = now;
                signal(demand);
            }
        }
    }

    /** Has the control thread review the key soon. */
    void signal(KeyDemand demand) {
        if (!demand.signalled) {
            demand.signalled = true;
            inbox.add(demand);
            wake.run();
        }
    }

    void forget(KeyDemand demand) {
        demand.busy.demand = null;
        demand.busy.shard.dropIfUnused(demand.busy);
        if (demand.countsAsAsk) {
            openAsks.decrementAndGet();
        }
    }

    private boolean takeWaiterPlace(Charge charge) {
        return take(waiters, maxWaiters, charge.rule.action == Action.SHADOW);
    }

    /** Shadow policies get half of each cap, so that they never cause a refusal. */
    private static boolean take(AtomicInteger used, int cap, boolean shadow) {
        int most = shadow ? cap / 2 : cap;
        return used.getAndUpdate(count -> count < most ? count + 1 : count) < most;
    }

    private @Nullable KeyDemand demandOf(Charge charge, Subject subject, long now) {
        KeyDemand demand = charge.demand();
        return demand != null
                ? demand
                : demandOf(
                        charge,
                        charge.rule.action == Action.SHADOW,
                        () -> charge.rule.labelFor(subject, charge.key),
                        charge.cost,
                        now);
    }

    private @Nullable KeyDemand demandOf(Purse purse, boolean shadow, Supplier<String> label, long cost, long now) {
        KeyDemand demand = purse.demand();
        if (demand != null || (!purse.hasAccount() && !take(openAsks, MAX_OPEN_ASKS, shadow))) {
            return demand;
        }
        BusyKey busy = purse.shard.makeBusy(purse.allowance, purse.key);
        demand = new KeyDemand(busy, label.get(), cost, now);
        busy.demand = demand;
        purse.busy = busy;
        signal(demand);
        return demand;
    }
}
