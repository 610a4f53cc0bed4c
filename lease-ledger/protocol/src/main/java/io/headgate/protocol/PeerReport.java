package io.headgate.protocol;

import io.grpc.MethodDescriptor.MethodType;
import io.headgate.protocol.wire.PeersWire;
import java.util.List;

/**
 * What a coordinator tells another about itself.
 *
 * @param cluster empty until it holds a ledger
 * @param leads whether it is the leader and can commit
 * @param lastIndex the end of its log
 * @param members as it knows them; before it runs Raft, those of its {@code --peers}
 */
public record PeerReport(
        String id,
        String cluster,
        Stage stage,
        boolean leads,
        long epoch,
        long lastIndex,
        List<Peer> members,
        Digest digest) {
    public static final Rpc<AdminService.Nothing, PeerReport> RPC = new Rpc<>(
            "headgate.v1.Peers/Report",
            MethodType.UNARY,
            AdminService.NOTHING,
            ByName.codec("peer report", PeersWire.PeerReport.getDefaultInstance(), PeerReport.class));

    /** How far a coordinator has come from an empty folder. */
    public enum Stage {
        /** It has no log, and will not found a cluster. */
        WAITING,
        /** It has no log, and knows of no cluster. */
        FOUNDING,
        /** It runs Raft, and is not a member. */
        JOINING,
        /** It is a member that lost its folder, and does not vote yet. */
        CATCHING_UP,
        VOTING
    }

    /** A member and its Raft address. */
    public record Peer(String id, String address) {}

    /** The digest of its rows at the latest comparison that it has reached. {@code hex} is empty until it is done. */
    public record Digest(long id, long index, String hex) {
        public static final Digest NONE = new Digest(0, 0, "");
    }

    public List<String> memberIds() {
        return members.stream().map(Peer::id).sorted().toList();
    }
}
