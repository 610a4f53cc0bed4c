package io.headgate.coordinator.raft;

import io.headgate.model.Endpoint;
import io.headgate.protocol.ClusterStatus.Member;
import io.headgate.protocol.ClusterStatus.Role;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.ratis.proto.RaftProtos.CommitInfoProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/** The members of the cluster, as one node's Ratis sees them. */
final class Members {
    private Members() {}

    static List<Member> of(RaftServer.Division division, Map<String, Endpoint> addresses) {
        DivisionInfo info = division.getInfo();
        Map<String, Role> roles = new HashMap<>();
        roles.put(
                division.getId().toString(),
                info.isLeader() ? Role.LEADER : info.isCandidate() ? Role.CANDIDATE : Role.FOLLOWER);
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
        return addresses.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(peer -> new Member(
                        peer.getKey(),
                        peer.getValue(),
                        roles.getOrDefault(peer.getKey(), Role.UNKNOWN),
                        commits.getOrDefault(peer.getKey(), OptionalLong.empty())))
                .toList();
    }
}
