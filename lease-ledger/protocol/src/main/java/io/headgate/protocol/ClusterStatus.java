package io.headgate.protocol;

import io.headgate.model.Endpoint;
import io.headgate.model.view.AgentView;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as its leader sees it.
 *
 * @param leader null if no coordinator knows one. This is then one coordinator's own view, with no agents
 * @param holdNanos for how much longer a restored cluster grants nothing, or zero
 */
public record ClusterStatus(
        @Nullable String leader, long epoch, List<Member> members, List<AgentView> agents, long holdNanos) {
    /**
     * One coordinator.
     *
     * @param address its Raft address
     * @param commitIndex the newest log entry that it is known to have committed
     */
    public record Member(String id, Endpoint address, Role role, OptionalLong commitIndex) {}

    /** A member's part in Raft. */
    public enum Role {
        LEADER,
        FOLLOWER,
        CANDIDATE,
        /** It has not answered the leader lately. */
        UNREACHABLE,
        /** There is no leader to ask. */
        UNKNOWN
    }
}
