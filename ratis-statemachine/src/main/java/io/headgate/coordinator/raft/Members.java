package io.headgate.coordinator.raft;

import io.headgate.model.Endpoint;
import io.headgate.protocol.ClusterStatus.Member;
import io.headgate.protocol.ClusterStatus.Role;
import io.headgate.protocol.PeerReport;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/** The members of the cluster, as one node's Ratis sees them. Any thread may call it. */
final class Members {
    final RaftServer.Division division;
    private final Peers peers;

    Members(RaftServer.Division division, Peers peers) {
        this.division = division;
        this.peers = peers;
    }

    String self() {
        return division.getId().toString();
    }

    /** By id, where this node dials them. */
    SortedMap<String, Endpoint> addresses() {
        SortedMap<String, Endpoint> addresses = new TreeMap<>();
        for (RaftPeer peer : division.getRaftConf().getCurrentPeers()) {
            addresses.put(peer.getId().toString(), peers.learn(peer.getId().toString(), peer.getAddress()));
        }
        int port =
                division.getRaftServer().getServerRpc().getInetSocketAddress().getPort();
        addresses.computeIfPresent(self(), (id, given) -> new Endpoint(given.host(), port));
        return addresses;
    }

    /** The followers that have answered this leader lately. */
    List<String> heard() {
        return list().stream()
                .filter(member -> member.role() == Role.FOLLOWER)
                .map(Member::id)
                .toList();
    }

    /** Those of them that vote, the one with the longest log first. It asks them. */
    List<String> votingFollowers() {
        return peers.poll(heard()).values().stream()
                .filter(report -> report.stage() == PeerReport.Stage.VOTING)
                .sorted(Comparator.comparingLong(PeerReport::lastIndex).reversed())
                .map(PeerReport::id)
                .toList();
    }

    List<Member> list() {
        DivisionInfo info = division.getInfo();
        Map<String, Role> roles = new HashMap<>();
        roles.put(self(), info.isLeader() ? Role.LEADER : info.isCandidate() ? Role.CANDIDATE : Role.FOLLOWER);
        for (ServerRpcProto follower : info.getRoleInfoProto().getLeaderInfo().getFollowerInfoList()) {
            boolean answers = follower.getLastRpcElapsedTimeMs() <= RaftSettings.MAX_ELECTION_TIMEOUT.toMillis();
            roles.put(follower.getId().getId().toStringUtf8(), answers ? Role.FOLLOWER : Role.UNREACHABLE);
        }
        Map<String, OptionalLong> commits = new HashMap<>();
        for (CommitInfoProto commit : division.getCommitInfos()) {
            if (commit.getCommitIndex() >= 0) {
                commits.put(commit.getServer().getId().toStringUtf8(), OptionalLong.of(commit.getCommitIndex()));
            }
        }
        return addresses().entrySet().stream()
                .map(peer -> new Member(
                        peer.getKey(),
                        peer.getValue(),
                        roles.getOrDefault(peer.getKey(), Role.UNKNOWN),
                        commits.getOrDefault(peer.getKey(), OptionalLong.empty())))
                .toList();
    }
}
