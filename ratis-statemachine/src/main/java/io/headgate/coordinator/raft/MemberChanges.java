package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.model.Endpoint;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterCalls.Transfer;
import io.headgate.protocol.PeerReport;
import io.headgate.protocol.PeerReport.Stage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How the leader adds and removes members, and hands over. Each method blocks, for under 30 seconds, and fails with an
 * {@link AdminException}. One thread at a time may call it.
 */
public final class MemberChanges {
    private static final Logger LOG = LoggerFactory.getLogger(MemberChanges.class);
    private static final Duration JOINER_PATIENCE = Duration.ofSeconds(8);
    private static final long ASK_JOINER_EVERY_MILLIS = 100;
    private static final Duration CHANGE_PATIENCE = Duration.ofSeconds(15);

    /** Nothing commits during a transfer. */
    private static final Duration TRANSFER_PATIENCE = Duration.ofSeconds(2);

    /** Commits a line to the audit log, or throws. It comes before the change, so that none is ever made without one. */
    @FunctionalInterface
    public interface Audit {
        void note(Operation operation, String id, String note);
    }

    private final RaftSettings settings;
    private final DataFolder folder;
    private final Members members;
    private final Peers peers;

    MemberChanges(RaftSettings settings, DataFolder folder, Members members, Peers peers) {
        this.settings = settings;
        this.folder = folder;
        this.members = members;
        this.peers = peers;
    }

    /** What the audit log says of a member that is added or removed. */
    public static String noteOf(Endpoint address) {
        return "at " + address;
    }

    public Membership add(String id, Endpoint address, Audit audit) {
        SortedMap<String, Endpoint> next = members.addresses();
        if (next.containsKey(id)) {
            require(
                    address.equals(next.get(id)) || address.toString().equals(loggedAddressOf(id)),
                    id + " is a member already, at " + next.get(id));
            return membership(members.self());
        }
        require(
                next.size() < RaftSettings.MAX_MEMBERS,
                "a cluster has at most " + RaftSettings.MAX_MEMBERS + " members: remove one first");
        require(
                settings.address().port() != 0,
                members.self() + " has no fixed Raft port, so no other member could find it");
        // Also keeps a cluster that asks for no credentials from sending its ledger over a network.
        require(
                address.isLoopback() == settings.address().isLoopback(),
                "the Raft addresses of a cluster are all on loopback or all beyond it, and " + members.self()
                        + " is at " + settings.address());
        awaitJoiner(id, address);
        // Ratis keeps this address even if the change fails.
        peers.learn(id, address.toString());
        next.put(id, address);
        change(Operation.CLUSTER_ADD, id, noteOf(address), next, audit);
        return membership(members.self());
    }

    /** The leader hands over first, and then fails with UNAVAILABLE, so that the caller asks the next one. */
    public Membership remove(String id, Audit audit) {
        SortedMap<String, Endpoint> next = members.addresses();
        requireMember(id);
        next.remove(id);
        require(!next.isEmpty(), id + " is the last member");
        List<String> followers = members.votingFollowers();
        List<String> lost = next.keySet().stream()
                .filter(each -> !each.equals(members.self()) && !followers.contains(each))
                .toList();
        require(
                2 * lost.size() < next.size(),
                "without " + id + " the cluster would have no majority, since " + String.join(" and ", lost)
                        + " cannot vote now: bring back or remove what is down first");
        if (id.equals(members.self())) {
            transferTo(followers.get(0), audit);
            throw new AdminException(
                    Kind.UNAVAILABLE, id + " has handed over to " + followers.get(0) + ", which can remove it");
        }
        change(Operation.CLUSTER_REMOVE, id, noteOf(Endpoint.parse(loggedAddressOf(id))), next, audit);
        return membership(members.self());
    }

    public Membership transfer(Transfer request, Audit audit) {
        String self = members.self();
        boolean hasMoved = !request.from().isEmpty() && !request.from().equals(self);
        if (request.to().isEmpty() ? hasMoved : request.to().equals(self)) {
            return membership(self);
        }
        List<String> followers = members.votingFollowers();
        if (request.to().isEmpty()) {
            require(!followers.isEmpty(), "no other member can take over");
        } else {
            requireMember(request.to());
            require(
                    followers.contains(request.to()),
                    request.to() + " cannot take over: it is out of reach, or still catching up");
        }
        String to = request.to().isEmpty() ? followers.get(0) : request.to();
        transferTo(to, audit);
        return membership(to);
    }

    /** Spares the cluster an election, if it can. */
    void handOver() {
        members.votingFollowers().stream().findFirst().ifPresent(to -> {
            String failure = tryTransfer(to);
            if (failure == null) {
                LOG.info("handed over to {}", to);
            } else {
                LOG.warn("could not hand over to {}, so the others will hold an election", to);
                LOG.debug("the transfer failed: {}", failure);
            }
        });
    }

    private void transferTo(String to, Audit audit) {
        audit.note(Operation.CLUSTER_TRANSFER, to, "from " + members.self());
        String failure = tryTransfer(to);
        if (failure != null) {
            LOG.warn("could not hand over to {}: {}", to, failure);
            throw new AdminException(Kind.CONFLICT, to + " did not take over; see cluster status, and try again");
        }
    }

    private @Nullable String tryTransfer(String to) {
        return failureOf(() -> server().transferLeadershipAsync(new TransferLeadershipRequest(
                ClientId.randomId(),
                server().getId(),
                RaftSettings.GROUP,
                0,
                RaftPeerId.valueOf(to),
                TRANSFER_PATIENCE.toMillis())));
    }

    private void change(Operation operation, String id, String note, Map<String, Endpoint> next, Audit audit) {
        audit.note(operation, id, note);
        // This node's own address is the one that it listens on, which need not be one that others can dial.
        Map<String, Endpoint> logged = new TreeMap<>(next);
        logged.put(members.self(), Endpoint.parse(loggedAddressOf(members.self())));
        String failure = failureOf(() -> server().setConfigurationAsync(new SetConfigurationRequest(
                ClientId.randomId(), server().getId(), RaftSettings.GROUP, 0, RaftSettings.raftPeers(logged))));
        if (failure != null) {
            LOG.warn("{} of {} has not finished: {}", operation.spelling(), id, failure);
            throw members.division.getInfo().isLeader()
                    ? new AdminException(
                            Kind.CONFLICT,
                            "the change has not finished: a new member may still be catching up. See cluster status, and try again")
                    : new AdminException(Kind.UNAVAILABLE, "the leader changed before the members had");
        }
        LOG.info("the members are now {}", String.join(", ", next.keySet()));
    }

    /** Ratis dials the first address that it was given for an id, so that is where the joiner must be. */
    private void awaitJoiner(String id, Endpoint address) {
        Endpoint dialed = Objects.requireNonNullElse(peers.addressOf(id), address);
        String who =
                id + " at " + dialed + (dialed.equals(address) ? "" : ", where " + members.self() + " knows it to be,");
        long deadline = System.nanoTime() + JOINER_PATIENCE.toNanos();
        while (true) {
            String problem;
            try {
                PeerReport report = peers.ask(dialed).join();
                require(report.id().equals(id), "the coordinator at " + dialed + " is " + report.id() + ", not " + id);
                require(
                        report.stage().compareTo(Stage.JOINING) <= 0
                                && (report.cluster().isEmpty()
                                        || report.cluster().equals(folder.cluster())),
                        who + " has a ledger of its own: start it on an empty folder, with --join");
                if (report.stage() == Stage.JOINING) {
                    return;
                }
                problem = "cannot reach the leader: check its --peers";
            } catch (CompletionException e) {
                String tls = Peers.tlsProblem(e);
                problem = tls != null
                        ? "fails the TLS handshake: " + tls
                        : "does not answer: start it first, with --join, and give its Raft address";
            }
            require(System.nanoTime() - deadline < 0, who + " " + problem);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(ASK_JOINER_EVERY_MILLIS));
        }
    }

    private String loggedAddressOf(String id) {
        return members.division.getRaftConf().getPeer(RaftPeerId.valueOf(id)).getAddress();
    }

    private Membership membership(String leader) {
        return new Membership(leader, List.copyOf(members.addresses().keySet()));
    }

    private RaftServer server() {
        return members.division.getRaftServer();
    }

    private void requireMember(String id) {
        Set<String> ids = members.addresses().keySet();
        if (!ids.contains(id)) {
            throw new AdminException(
                    Kind.NOT_FOUND, id + " is not a member; the members are " + String.join(", ", ids));
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AdminException(Kind.CONFLICT, otherwise);
        }
    }

    /** Returns null if Ratis has done it. */
    private static @Nullable String failureOf(Callable<CompletableFuture<RaftClientReply>> request) {
        try {
            RaftClientReply reply = request.call()
                    .copy()
                    .orTimeout(CHANGE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            return reply.isSuccess() ? null : String.valueOf(reply.getException());
        } catch (Exception e) {
            return e.toString();
        }
    }
}
