package io.headgate.coordinator.raft;

import io.headgate.core.Leader;
import io.headgate.core.Ledger;
import io.headgate.core.Redactor;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.AgentView;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.PolicyStatus;
import io.headgate.protocol.AdminException;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One unbroken spell in which this node's {@link Leader} runs. Once it ends, its streams are closed and its calls
 * fail. Any thread may call it: every method takes the replica's lock, which also guards the ledger.
 */
public final class Term {
    private static final Logger LOG = LoggerFactory.getLogger(Term.class);

    private final Object lock;
    private final Ledger ledger;
    private final Leader leader;
    private final long epoch;
    private final Set<AgentLink> links = new HashSet<>();
    private final Set<Consumer<Throwable>> calls = new HashSet<>();
    private volatile boolean ended;
    private boolean onHold;
    private boolean warnedOfOldLeases;

    /** The ledger must hold every entry that precedes this term's. */
    Term(Object lock, Ledger ledger, long epoch) {
        this.lock = lock;
        this.ledger = ledger;
        this.epoch = epoch;
        SecureRandom random = new SecureRandom();
        ClusterIdentity identity =
                new ClusterIdentity(random.nextLong() | 1, new KeyDigest(random.nextLong(), random.nextLong()));
        this.leader = new Leader(ledger, epoch, identity, System.nanoTime());
        LOG.info("leading in epoch {}", epoch);
        onHold = ledger.holdNanos() > 0;
        if (onHold) {
            LOG.warn(
                    "granting nothing for {} s: this cluster was restored from a backup, and agents may still hold leases of the old one",
                    Math.round(Math.ceil(ledger.holdNanos() / 1e9)));
        }
    }

    public long epoch() {
        return epoch;
    }

    public void connected(AgentLink link) {
        if (!step(() -> links.add(link))) {
            link.abandon("the leader has changed");
        }
    }

    public void receive(AgentLink link, AgentMessage message) {
        step(() -> {
            if (links.contains(link)) {
                warnOfOldLeases(message);
                leader.receive(link, message, System.nanoTime());
            }
        });
    }

    public void disconnected(AgentLink link) {
        step(() -> {
            if (links.remove(link)) {
                leader.disconnected(link);
            }
        });
    }

    /**
     * Puts the drafter's move through the log, and answers from the ledger as that leaves it. The drafter sees the
     * state that its move will meet; if it throws, nothing is logged. The future completes under the lock.
     */
    public <T> CompletableFuture<T> submit(Function<Ledger, Move> drafter, BiFunction<Ledger, Outcome, T> answer) {
        return call(result -> leader.submit(
                () -> {
                    try {
                        return Optional.of(drafter.apply(ledger));
                    } catch (RuntimeException refusal) {
                        // Only a leader that can still commit knows that the refusal is not out of date.
                        if (!leader.barrier(() -> result.completeExceptionally(refusal))) {
                            result.completeExceptionally(busy());
                        }
                        return Optional.empty();
                    }
                },
                outcome -> complete(result, () -> answer.apply(ledger, outcome))));
    }

    /**
     * Reads the ledger once an entry proposed after this call has committed, which a leader that has been replaced
     * never sees. The future completes under the lock.
     */
    public <T> CompletableFuture<T> read(Function<Ledger, T> query) {
        return call(result -> {
            if (!leader.barrier(() -> complete(result, () -> query.apply(ledger)))) {
                result.completeExceptionally(busy());
            }
        });
    }

    public Redactor redactor() {
        return leader.redactor();
    }

    public Optional<PolicyStatus> policyStatus(String policyId) {
        synchronized (lock) {
            return leader.policyStatus(policyId, System.nanoTime());
        }
    }

    public ShadowTally shadowTally(String policyId, long version) {
        synchronized (lock) {
            return leader.shadowTally(policyId, version);
        }
    }

    /** Completes once the agents have said what the key has spent of a quota, or have had a second to. */
    public CompletableFuture<Boolean> inquire(String policyId, long key) {
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        synchronized (lock) {
            if (ended || !leader.inquire(policyId, key, () -> answered.complete(true), System.nanoTime())) {
                return CompletableFuture.completedFuture(false);
            }
        }
        // Off the thread that holds the ledger's lock.
        return answered.completeOnTimeout(false, 1, TimeUnit.SECONDS).thenApplyAsync(all -> all);
    }

    public LedgerView show(@Nullable String policyId, OptionalLong key, int maxAccounts) {
        synchronized (lock) {
            return leader.show(policyId, key, maxAccounts);
        }
    }

    /** Whom a credential stands for now. It does not wait for a commit. */
    public Optional<Identity> identify(Credential credential) {
        synchronized (lock) {
            return ledger.identify(credential);
        }
    }

    public List<AgentView> agents() {
        synchronized (lock) {
            return ended ? List.of() : leader.agents(System.nanoTime());
        }
    }

    boolean hasEnded() {
        return ended;
    }

    @Nullable
    Entry propose() {
        synchronized (lock) {
            try {
                leader.setWallClock(System.currentTimeMillis());
                return ended ? null : leader.propose(System.nanoTime());
            } catch (RuntimeException e) {
                failed(e);
                return null;
            }
        }
    }

    void applied(List<Outcome> outcomes) {
        step(() -> {
            leader.applied(outcomes, System.nanoTime());
            if (onHold && ledger.holdNanos() == 0) {
                onHold = false;
                LOG.info("the leases of the old cluster have lapsed: granting again, from empty buckets");
            }
        });
    }

    void end(String reason) {
        synchronized (lock) {
            if (ended) {
                return;
            }
            ended = true;
            LOG.info("no longer leading in epoch {}: {}", epoch, reason);
            links.forEach(link -> link.abandon(reason));
            links.clear();
            AdminException failure = new AdminException(AdminException.Kind.UNAVAILABLE, reason);
            List.copyOf(calls).forEach(fail -> fail.accept(failure));
        }
    }

    /** Nothing else tells a cluster that was founded on lost disks from one that is new. */
    private void warnOfOldLeases(AgentMessage message) {
        if (!warnedOfOldLeases
                && message instanceof AgentMessage.Hello hello
                && hello.holderId() != 0
                && ledger.policyCount() == 0
                && ledger.holderCount() == 0) {
            warnedOfOldLeases = true;
            LOG.warn(
                    "an agent of region {} comes from an earlier cluster, and this one has no policies, so it will limit nothing. If the data folders were lost, stop this cluster and restore a backup",
                    hello.region());
        }
    }

    private static <T> void complete(CompletableFuture<T> result, Supplier<T> answer) {
        try {
            result.complete(answer.get());
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    private static AdminException busy() {
        return new AdminException(AdminException.Kind.UNAVAILABLE, "too many calls are waiting for the leader");
    }

    private <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> start) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Consumer<Throwable> fail = result::completeExceptionally;
        CompletableFuture<T> forgotten = result.whenComplete((value, failure) -> calls.remove(fail));
        synchronized (lock) {
            calls.add(fail);
            if (!step(() -> start.accept(result))) {
                result.completeExceptionally(
                        new AdminException(AdminException.Kind.UNAVAILABLE, "the leader has changed"));
            }
        }
        return forgotten;
    }

    /** Steps the leader and wakes the proposer. Returns false if the term has ended. */
    private boolean step(Runnable action) {
        synchronized (lock) {
            try {
                if (!ended) {
                    action.run();
                    lock.notifyAll();
                }
            } catch (RuntimeException e) {
                failed(e);
            }
            return !ended;
        }
    }

    /** All of a leader's state is soft, so a fault in it costs a fresh leader and not the node. */
    private void failed(RuntimeException fault) {
        LOG.error("the leader failed, and will be replaced by a fresh one", fault);
        end("the leader failed");
    }
}
