package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Where decisions leave word for the control thread: which keys have demand, and which requests wait. Any thread
 * calls it, holding the lock of each key concerned.
 */
final class Asks {
    /** The most keys without an account that may be asking for one. Past it, a key stays on its slice. */
    static final int MAX_OPEN_ASKS = 200_000;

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

    /** {@code drainingNanos} is from {@link Charge#debit}. */
    void admitted(Charge charge, Subject subject, long cost, boolean isNew, long drainingNanos, long now) {
        boolean earlyAsk = charge.demand() == null && drainingNanos >= 0;
        KeyDemand demand = demandOf(charge, subject, cost, now);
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

    void exhausted(Charge charge, Subject subject, long cost, boolean isNew, long retryNanos, long now) {
        KeyDemand demand = demandOf(charge, subject, cost, now);
        if (demand != null) {
            demand.promised(retryNanos, now);
            demand.meter.note(cost, isNew, now);
            if (demand.refused(now) || demand.lowWaterMicros > 0) {
                signal(demand);
            }
        }
    }

    /** Asks for what each short policy lacks. Returns the waiter, or null if the request may not or cannot wait. */
    @Nullable
    Waiter fetch(Charges charges, long cost, long waitNanos, @Nullable Waiter retrying, long now) {
        boolean mayWait = retrying == null ? waitNanos > 0 : retrying.deadlineNanos() - now > 0;
        Waiter parked = null;
        for (int i = 0; i < charges.count(); i++) {
            Charge charge = charges.get(i);
            KeyDemand demand =
                    charge.standing == Charge.Standing.SHORT ? demandOf(charge, charges.subject, cost, now) : null;
            if (demand == null) {
                continue;
            }
            demand.meter.note(cost, retrying == null, now);
            boolean news;
            if (parked == null && mayWait && (retrying != null || takeWaiterPlace(charge))) {
                parked = retrying != null
                        ? retrying
                        : new Waiter(
                                charges.subject.request.copy(),
                                now + waitNanos,
                                new CompletableFuture<>(),
                                charge.rule.action == Action.SHADOW
                                        ? new Waiter.Shadow(charge.rule, charge.key, charges.admittedByEnforced)
                                        : null);
                news = demand.waiters.isEmpty() || parked.deadlineNanos() - demand.reviewAtNanos < 0;
                demand.park(parked);
            } else {
                news = demand.missed(cost, now);
            }
            if (news) {
                signal(demand);
            }
        }
        return parked;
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
        return take(waiters, maxWaiters, charge);
    }

    /** Shadow policies get half of each cap, so that they never cause a refusal. */
    private static boolean take(AtomicInteger used, int cap, Charge charge) {
        int most = charge.rule.action == Action.SHADOW ? cap / 2 : cap;
        return used.getAndUpdate(count -> count < most ? count + 1 : count) < most;
    }

    private @Nullable KeyDemand demandOf(Charge charge, Subject subject, long cost, long now) {
        KeyDemand demand = charge.demand();
        if (demand != null) {
            return demand;
        }
        if (!charge.hasAccount() && !take(openAsks, MAX_OPEN_ASKS, charge)) {
            return null;
        }
        BusyKey busy = charge.shard.makeBusy(charge.allowance, charge.key);
        demand = new KeyDemand(busy, charge.rule.labelFor(subject), cost, now);
        busy.demand = demand;
        charge.busy = busy;
        signal(demand);
        return demand;
    }
}
