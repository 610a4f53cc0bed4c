package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.protocol.PeerReport;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks peers which cluster their ledger belongs to. Raft takes two logs that agree on a term and an index for the same
 * log, so the folder of another cluster with the same member ids would diverge unseen, or win and replace the ledger.
 * One thread at a time may check.
 */
final class ClusterCheck {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterCheck.class);
    private static final long EXPLAIN_EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final RaftSettings settings;
    private final DataFolder folder;
    private final Peers peers;
    private final Map<String, String> problems = new HashMap<>();
    private long quietSinceNanos = System.nanoTime();
    private @Nullable String confirmedLeader;
    private long confirmedEpoch;

    ClusterCheck(RaftSettings settings, DataFolder folder, Peers peers) {
        this.settings = settings;
        this.folder = folder;
        this.peers = peers;
    }

    /** Throws if the first member that knows its cluster is of another. */
    void checkPeers() throws IOException {
        for (String peer : folder.members()) {
            if (confirm(peer)) {
                return;
            }
        }
    }

    /** Throws if the leader is of another cluster. It is asked until it has answered once in this epoch. */
    void checkLeader(String leader, long epoch) throws IOException {
        quietSinceNanos = System.nanoTime();
        if (!(leader.equals(confirmedLeader) && epoch == confirmedEpoch) && confirm(leader)) {
            confirmedLeader = leader;
            confirmedEpoch = epoch;
        }
    }

    /**
     * Logs each member, this one included, with which a handshake fails. Ratis would only go on holding elections.
     * Call it whenever there is no leader: it does nothing for the first few seconds, and then only now and then.
     */
    void explainLackOfLeader() {
        if (settings.tls() == null || System.nanoTime() - quietSinceNanos < EXPLAIN_EVERY_NANOS) {
            return;
        }
        peers.known().forEach((peer, address) -> {
            try {
                peers.ask(address).join();
                problems.remove(peer);
            } catch (CompletionException e) {
                String problem = Peers.tlsProblem(e);
                if (problem != null && !problem.equals(problems.put(peer, problem))) {
                    LOG.warn("TLS to {} at {} fails: {}", peer, address, problem);
                }
            }
        });
        quietSinceNanos = System.nanoTime();
    }

    /** Ratis stops a node that asks for votes after it has been removed, and does not say why. */
    IOException whyRaftStopped() {
        boolean removed = peers.poll(peers.known().keySet()).values().stream()
                .anyMatch(report -> report.cluster().equals(folder.cluster())
                        && !report.memberIds().contains(settings.id()));
        return new IOException(
                removed
                        ? "it has been removed from the cluster; to add it again, start it on an empty folder, with --join"
                        : "Raft has stopped after an internal error; start it again");
    }

    /** Returns false if there is nothing to compare yet. A peer that is down must not keep this node from starting. */
    private boolean confirm(String peer) throws IOException {
        PeerReport report =
                folder.cluster() == null ? null : peers.poll(List.of(peer)).get(peer);
        if (report == null || report.cluster().isEmpty()) {
            return false;
        }
        if (!report.cluster().equals(folder.cluster())) {
            throw folder.otherCluster(peer + " at " + peers.addressOf(peer), report.cluster());
        }
        return true;
    }
}
