package io.headgate.coordinator.raft;

import io.headgate.core.Ledger;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This node's ledger, its {@link Term} while it leads, and the one entry that it may have in flight. One lock guards
 * all three. Ratis's updater applies entries, the proposer takes proposals, and the watchdog ends a stalled term.
 * Nothing that holds the lock takes one of Ratis's.
 */
final class Replica {
    /** Stands for a term or a call id where there is none. */
    static final long NONE = -1;

    /** Ratis can call a cut-off leader ready for many seconds, so the lack of commits decides. */
    static final Duration MAX_COMMIT_WAIT = Duration.ofSeconds(2);

    private static final long LEADER_TICK_MILLIS = 5;
    private static final long FOLLOWER_TICK_MILLIS = 250;

    /** An entry for the log, or a fence if {@code entry} is null. */
    record Proposal(long callId, long raftTerm, @Nullable Entry entry, long atNanos) {}

    private final Object lock = new Object();
    private final LongSupplier leadingTerm;
    private final LedgerMetrics metrics;
    private Ledger ledger = new Ledger();
    private @Nullable Proposal inFlight;
    private long lastCallId;
    private volatile boolean closed;
    private volatile @Nullable Term term;
    private volatile long appliedTerm = NONE;
    private volatile long appliedAtNanos;

    /** {@code leadingTerm} gives, without blocking, the term in which Ratis has this node lead, or {@link #NONE}. */
    Replica(LongSupplier leadingTerm, LedgerMetrics metrics) {
        this.leadingTerm = leadingTerm;
        this.metrics = metrics;
    }

    /** The term that is running, if there is one. */
    @Nullable
    Term term() {
        Term latest = term;
        return latest == null || latest.hasEnded() ? null : latest;
    }

    /** Whether the leader of that term has committed lately. One without a majority may go on sending heartbeats. */
    boolean seesCommitsIn(long raftTerm) {
        return appliedTerm == raftTerm && System.nanoTime() - appliedAtNanos <= MAX_COMMIT_WAIT.toNanos();
    }

    /** Reads this node's copy, which may be behind. */
    <T> T readLocal(Function<Ledger, T> query) {
        synchronized (lock) {
            return query.apply(ledger);
        }
    }

    void replaceLedger(Ledger restored) {
        synchronized (lock) {
            endTerm("another leader has sent a snapshot");
            ledger = restored;
        }
    }

    /** The rows that changed since the last call, with none for a row that was deleted. */
    Map<RowKey, Optional<Row>> drainChanges() {
        Map<RowKey, Optional<Row>> changes = new HashMap<>();
        synchronized (lock) {
            ledger.drainChanges(
                    row -> changes.put(row.key(), Optional.of(row)), key -> changes.put(key, Optional.empty()));
        }
        return changes;
    }

    /** Applies a committed entry or fence. {@code callId} is {@link #NONE} unless this process proposed it. */
    void apply(@Nullable Entry entry, long raftTerm, long callId) {
        synchronized (lock) {
            boolean awaited = false;
            if (inFlight != null && inFlight.callId() == callId) {
                awaited = inFlight.raftTerm() == raftTerm;
                metrics.committed(System.nanoTime() - inFlight.atNanos());
                inFlight = null;
                lock.notifyAll();
            }
            if (!awaited) {
                // A leader must never work on a ledger that someone else has moved.
                endTerm("another leader has been elected");
            }
            if (entry != null) {
                List<Outcome> outcomes = ledger.apply(entry, raftTerm);
                metrics.applied(entry, outcomes);
                if (term != null) {
                    term.applied(outcomes);
                }
            } else if (awaited && !closed && leadingTerm.getAsLong() == raftTerm) {
                term = new Term(lock, ledger, raftTerm);
            }
            appliedAtNanos = System.nanoTime();
            appliedTerm = raftTerm;
        }
    }

    /** Waits until there is something to submit. Returns null once closed. */
    @Nullable
    Proposal awaitProposal() throws InterruptedException {
        synchronized (lock) {
            while (!closed) {
                long raftTerm = leadingTerm.getAsLong();
                Term running = term();
                if (running != null) {
                    Entry entry = running.propose();
                    if (entry != null) {
                        return send(running.epoch(), entry);
                    }
                } else if (raftTerm != NONE && inFlight == null) {
                    // Nothing more is sent while an entry is stuck: each write puts off Ratis's check of its majority.
                    return send(raftTerm, null);
                }
                lock.wait(raftTerm == NONE ? FOLLOWER_TICK_MILLIS : LEADER_TICK_MILLIS);
            }
            return null;
        }
    }

    /** Ratis has given up on the proposal. It may yet be applied, but only before the next fence. */
    void failed(Proposal proposal) {
        synchronized (lock) {
            if (inFlight != null && inFlight.callId() == proposal.callId()) {
                inFlight = null;
                endTerm("the leader could not commit an entry");
            }
        }
    }

    /** Ends a term that Ratis has ended, or whose commits have stalled. */
    void check() {
        synchronized (lock) {
            long raftTerm = leadingTerm.getAsLong();
            if (term != null && term.epoch() != raftTerm) {
                endTerm("this coordinator is no longer the leader");
            }
            if (inFlight != null && inFlight.raftTerm() != raftTerm) {
                inFlight = null;
            }
            if (inFlight != null && System.nanoTime() - inFlight.atNanos() > MAX_COMMIT_WAIT.toNanos()) {
                endTerm("the leader cannot reach a majority of the coordinators");
            }
            if (raftTerm != NONE) {
                lock.notifyAll();
            }
        }
    }

    void close() {
        synchronized (lock) {
            closed = true;
            endTerm("the leader is shutting down");
            lock.notifyAll();
        }
    }

    private Proposal send(long raftTerm, @Nullable Entry entry) {
        inFlight = new Proposal(++lastCallId, raftTerm, entry, System.nanoTime());
        return inFlight;
    }

    private void endTerm(String reason) {
        if (term != null) {
            term.end(reason);
            term = null;
        }
    }
}
