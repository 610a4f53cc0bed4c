package io.headgate.agent;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait for tokens. They hold none while they wait.
 *
 * <p>Requests that would be charged to the same limits and keys make a party, of which only the oldest is ever tried.
 * A party stands in one line: that of the limit which refused it, or in which it found an older request. It is not in
 * the lines of its other limits, where it would hold up strangers while it waits for something else. Only the first of a
 * line is tried, when its tokens are due, so the work follows the number of lines and not of requests.
 *
 * <p>Any thread may call it. One lock guards everything, and no code of the embedder's runs under that lock.
 */
final class LimiterQueue {
    /** Tokens can come unannounced: from another holder, or with a higher limit. */
    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

    private static final long FIRST_PAUSE_NANOS = 10_000_000;
    private static final long SHORTEST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_TIMEOUT_NANOS = TimeUnit.DAYS.toNanos(366);
    private static final int IDLE_THREAD_SECONDS = 5;
    private static final Comparator<Party> OLDEST_FIRST = Comparator.comparingLong(party -> party.first.arrival);

    /** What the queue needs of the limiter. */
    interface Tokens {

        /** Null if the decision is in {@code into}. Otherwise a future that a callback thread completes in time. */
        @Nullable
        CompletableFuture<Decision> decideOrWait(Request request, Decision into, long maxWaitNanos);

        void giveBack(Decision admitted);
    }

    /** The most requests that may wait in all, and in one party. */
    record Caps(int total, int perKey) {
        Caps {
            if (perKey < 1 || total < perKey) {
                throw new IllegalArgumentException("the queue's cap for a key must be from 1 to its cap in all");
            }
        }
    }

    private static final class Ticket {
        final Request request;
        final long arrival;
        final long deadlineNanos;
        final CompletableFuture<Decision> future = new CompletableFuture<>();

        @Nullable
        Future<?> timeout;

        Ticket(Request request, long arrival, long deadlineNanos) {
            this.request = request;
            this.arrival = arrival;
            this.deadlineNanos = deadlineNanos;
        }

        long leftNanos() {
            return Math.max(0, deadlineNanos - System.nanoTime());
        }
    }

    private static final class Party {
        final List<Long> limitIds;
        final Set<Ticket> tickets = new LinkedHashSet<>();
        Ticket first;

        @Nullable
        Long lineId;

        @Nullable
        Future<?> nextTry;
        /** Why it waits: its own latest refusal, or that of the party ahead. */
        Decision refusal = new Decision();

        long pauseNanos = FIRST_PAUSE_NANOS;
        boolean awaitsLease;

        Party(List<Long> limitIds, Ticket first) {
            this.limitIds = limitIds;
            this.first = first;
            refusal.set(Reason.NO_LEASE, null, Decision.UNKNOWN, Decision.UNKNOWN);
        }
    }

    private final Tokens tokens;
    private final Caps caps;
    private final Executor callbacks;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "headgate-queue");
        thread.setDaemon(true);
        return thread;
    });
    private final Map<List<Long>, Party> parties = new HashMap<>();
    private final Map<Long, TreeSet<Party>> lines = new ConcurrentHashMap<>();
    private final TreeSet<Party> due = new TreeSet<>(OLDEST_FIRST);

    /** Until their futures complete, so that slow callbacks cannot pile up decisions without bound. */
    private final AtomicInteger undelivered = new AtomicInteger();

    private long arrivals;
    private boolean closed;

    LimiterQueue(Tokens tokens, Caps caps, Executor callbacks) {
        this.tokens = tokens;
        this.caps = caps;
        this.callbacks = callbacks;
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_THREAD_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    int size() {
        return undelivered.get();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Withdrawing cannot fail.
    synchronized CompletableFuture<Decision> acquire(Request request, long[] limits, long timeoutNanos) {
        List<Long> limitIds = Arrays.stream(limits).sorted().boxed().toList();
        Ticket ticket = new Ticket(
                request.copy(), ++arrivals, System.nanoTime() + Math.min(timeoutNanos, LONGEST_TIMEOUT_NANOS));
        Party known = parties.get(limitIds);
        Party party = known != null ? known : new Party(limitIds, ticket);
        boolean mayWait = !closed && timeoutNanos > 0 && size() < caps.total() && party.tickets.size() < caps.perKey();
        Decision decision = new Decision();
        CompletableFuture<Decision> late = null;
        boolean isNext = known == null && lineOfOlder(party) == null;
        if (isNext) {
            late = tokens.decideOrWait(request, decision, mayWait ? timeoutNanos : 0);
            if (late == null && (!mayWait || !canImprove(decision))) {
                return CompletableFuture.completedFuture(decision);
            }
        } else if (!mayWait) {
            return CompletableFuture.completedFuture(untried(party));
        }
        undelivered.incrementAndGet();
        parties.put(limitIds, party);
        party.tickets.add(ticket);
        ticket.timeout = schedule(timeoutNanos, () -> expire(party, ticket));
        if (isNext) {
            tried(party, decision, late);
        } else if (known == null) {
            due.add(party);
        }
        serve();
        // The caller may cancel it, or complete it with a timeout of its own.
        ticket.future.whenComplete((result, failure) -> withdraw(party, ticket));
        return ticket.future;
    }

    /** This limit has tokens again sooner than a refusal could promise. */
    void freed(long limitId) {
        if (lines.containsKey(limitId)) {
            synchronized (this) {
                wakeFirst(limitId);
                serve();
            }
        }
    }

    /** Refuses the requests that wait. Later ones are decided at once. */
    synchronized void close() {
        closed = true;
        for (Party party : List.copyOf(parties.values())) {
            party.refusal = new Decision();
            party.refusal.set(Reason.NO_LEASE, null, Decision.UNKNOWN, Decision.UNKNOWN);
            List.copyOf(party.tickets).forEach(ticket -> finish(party, ticket, untried(party)));
        }
    }

    private void serve() {
        for (Party party = due.pollFirst(); party != null; party = due.pollFirst()) {
            Long line = party.awaitsLease ? null : lineOfOlder(party);
            if (line != null) {
                stand(party, line);
            } else if (!party.awaitsLease) {
                cancelNextTry(party);
                Decision decision = new Decision();
                tried(party, decision, tokens.decideOrWait(party.first.request, decision, party.first.leftNanos()));
            }
        }
    }

    @SuppressWarnings(
            "FutureReturnValueIgnored") // Only a limiter that has stopped fails it, and that closes the queue.
    private void tried(Party party, Decision decision, @Nullable CompletableFuture<Decision> late) {
        Ticket ticket = party.first;
        if (late != null) {
            party.awaitsLease = true;
            late.thenAcceptAsync(made -> leaseCame(party, ticket, made), timer);
        } else if (!canImprove(decision) || ticket.leftNanos() == 0) {
            party.pauseNanos = FIRST_PAUSE_NANOS;
            finish(party, ticket, decision);
        } else {
            party.refusal = decision;
            stand(party, decision.limitId);
            party.nextTry = schedule(pauseNanos(party), () -> due(party));
        }
    }

    private synchronized void leaseCame(Party party, Ticket ticket, Decision decision) {
        if (party.tickets.contains(ticket)) {
            party.awaitsLease = false;
            tried(party, decision, null);
            serve();
        } else if (decision.allowed()) {
            tokens.giveBack(decision);
        }
    }

    private static long pauseNanos(Party party) {
        long promised = TimeUnit.MILLISECONDS.toNanos(party.refusal.retryAfterMillis());
        if (promised >= 0) {
            return Math.max(SHORTEST_PAUSE_NANOS, Math.min(promised, LONGEST_PAUSE_NANOS));
        }
        long pause = party.pauseNanos;
        party.pauseNanos = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
        return pause;
    }

    /** The first of a line gets a last try. One that waits for a lease has its answer by the deadline. */
    private void expire(Party party, Ticket ticket) {
        if (ticket != party.first || (!party.awaitsLease && lineOfOlder(party) != null)) {
            finish(party, ticket, untried(party));
        } else {
            due(party);
        }
    }

    private synchronized void withdraw(Party party, Ticket ticket) {
        if (remove(party, ticket)) {
            undelivered.decrementAndGet();
            serve();
        }
    }

    private void finish(Party party, Ticket ticket, Decision decision) {
        if (remove(party, ticket)) {
            decision.markWaited();
            callbacks.execute(() -> {
                undelivered.decrementAndGet();
                if (!ticket.future.complete(decision) && decision.allowed()) {
                    tokens.giveBack(decision);
                }
            });
        }
    }

    private boolean remove(Party party, Ticket ticket) {
        if (!party.tickets.remove(ticket)) {
            return false;
        }
        Objects.requireNonNull(ticket.timeout).cancel(false);
        if (ticket == party.first) {
            // Its place in any order is that of its first ticket, so it must be out of them before that changes.
            Long line = party.lineId;
            due.remove(party);
            leaveLine(party);
            cancelNextTry(party);
            party.awaitsLease = false;
            if (party.tickets.isEmpty()) {
                parties.remove(party.limitIds);
            } else {
                party.first = party.tickets.iterator().next();
                if (line != null) {
                    stand(party, line);
                }
                due.add(party);
            }
        }
        return true;
    }

    /** The line, among those of its limits, that has an older request. The party takes on that one's reason to wait. */
    private @Nullable Long lineOfOlder(Party party) {
        for (Long limitId : party.limitIds) {
            TreeSet<Party> line = lines.get(limitId);
            if (line != null && line.first().first.arrival < party.first.arrival) {
                party.refusal = line.first().refusal;
                return limitId;
            }
        }
        return null;
    }

    private void stand(Party party, Long limitId) {
        if (!limitId.equals(party.lineId)) {
            leaveLine(party);
            party.lineId = limitId;
            lines.computeIfAbsent(limitId, id -> new TreeSet<>(OLDEST_FIRST)).add(party);
        }
    }

    private void leaveLine(Party party) {
        Long limitId = party.lineId;
        TreeSet<Party> line = limitId == null ? null : lines.get(limitId);
        if (limitId == null || line == null) {
            return;
        }
        party.lineId = null;
        boolean wasFirst = line.first() == party;
        line.remove(party);
        if (line.isEmpty()) {
            lines.remove(limitId);
        } else if (wasFirst) {
            wakeFirst(limitId);
        }
    }

    private void wakeFirst(long limitId) {
        TreeSet<Party> line = lines.get(limitId);
        if (line != null) {
            due.add(line.first());
        }
    }

    private void due(Party party) {
        if (!party.tickets.isEmpty()) {
            due.add(party);
        }
    }

    private static void cancelNextTry(Party party) {
        if (party.nextTry != null) {
            party.nextTry.cancel(false);
            party.nextTry = null;
        }
    }

    private Future<?> schedule(long nanos, Runnable change) {
        Runnable locked = () -> {
            synchronized (this) {
                change.run();
                serve();
            }
        };
        return timer.schedule(locked, nanos, TimeUnit.NANOSECONDS);
    }

    private static boolean canImprove(Decision decision) {
        return decision.reason() == Reason.RATE_EXCEEDED || decision.reason() == Reason.NO_LEASE;
    }

    /** The refusal of a request that never had its turn. */
    private static Decision untried(Party party) {
        Decision decision = new Decision();
        decision.set(party.refusal.reason(), party.refusal.policyId(), party.refusal.remaining(), Decision.UNKNOWN);
        return decision;
    }
}
