package io.headgate.coordinator.raft;

import io.headgate.model.log.Move;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Comparison.Copy;
import io.headgate.protocol.ClusterCalls.Comparison.State;
import io.headgate.protocol.PeerReport;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How the leader compares the replicas: it marks a place in the log, and collects the digest that each takes there. One
 * comparison runs at a time, on a thread of its own, and all who ask meanwhile share the next.
 */
final class Comparisons implements AutoCloseable {
    /** For a replica to reach the mark. */
    private static final long CATCH_UP_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** For one that has reached it to read its rows. */
    private static final long READ_NANOS = TimeUnit.SECONDS.toNanos(22);

    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Peers peers;
    private final Digests digests;
    private final ExecutorService executor = Executors.newSingleThreadExecutor(RaftNode.daemon("compare"));
    private @Nullable CompletableFuture<Comparison> next;

    Comparisons(Peers peers, Digests digests) {
        this.peers = peers;
        this.digests = digests;
    }

    synchronized CompletableFuture<Comparison> compare(Term term, Members members) {
        if (next == null) {
            next = CompletableFuture.supplyAsync(
                    () -> {
                        synchronized (this) {
                            next = null;
                        }
                        return run(term, members);
                    },
                    executor);
        }
        return next;
    }

    @Override
    public void close() {
        executor.shutdown();
    }

    private Comparison run(Term term, Members members) {
        long id = new SecureRandom().nextLong() | 1;
        term.submit(ledger -> new Move.Compare(id), (ledger, outcome) -> outcome)
                .join();
        long began = System.nanoTime();
        Map<String, PeerReport.Digest> answers = new HashMap<>();
        List<String> awaited = new ArrayList<>(members.heard());
        awaited.add(members.self());
        while (!awaited.isEmpty()) {
            LockSupport.parkNanos(PAUSE_NANOS);
            answers.keySet().removeAll(awaited);
            peers.poll(awaited).forEach((peer, report) -> answers.put(peer, report.digest()));
            answers.put(members.self(), digests.latest());
            long waited = System.nanoTime() - began;
            awaited.removeIf(peer -> {
                PeerReport.Digest digest = answers.get(peer);
                return digest == null
                        || (digest.id() == id
                                ? !digest.hex().isEmpty() || waited > READ_NANOS
                                : waited > CATCH_UP_NANOS);
            });
        }
        PeerReport.Digest own = digests.latest();
        if (own.id() != id || term.hasEnded()) {
            throw new AdminException(AdminException.Kind.UNAVAILABLE, "the leader changed during the comparison");
        }
        Map<String, String> hexes = new HashMap<>();
        answers.forEach((peer, digest) -> hexes.put(peer, digest.id() == id ? digest.hex() : ""));
        return new Comparison(own.index(), judge(members.addresses().keySet(), members.self(), hexes));
    }

    /** {@code digests} lacks a member that did not answer, and has an empty one for a member that is behind. */
    private static List<Copy> judge(Collection<String> members, String leader, Map<String, String> digests) {
        String reference = digests.values().stream()
                .filter(digest -> !digest.isEmpty())
                .max(Comparator.<String>comparingInt(digest -> Collections.frequency(digests.values(), digest))
                        .thenComparing(digest -> digest.equals(digests.get(leader))))
                .orElse("");
        return members.stream()
                .map(id -> {
                    String digest = digests.get(id);
                    return digest == null
                            ? new Copy(id, State.UNREACHABLE, "")
                            : new Copy(
                                    id,
                                    digest.isEmpty()
                                            ? State.BEHIND
                                            : digest.equals(reference) ? State.SAME : State.DIFFERS,
                                    digest);
                })
                .toList();
    }
}
