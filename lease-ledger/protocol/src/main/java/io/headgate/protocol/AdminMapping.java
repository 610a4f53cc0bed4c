package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;
import static io.headgate.protocol.Mappings.sameName;

import io.headgate.model.Endpoint;
import io.headgate.model.view.AgentView;
import io.headgate.protocol.wire.AdminWire;
import java.util.OptionalLong;

/** The cluster's status. */
final class AdminMapping {
    private AdminMapping() {}

    static AdminWire.ClusterStatus statusToWire(ClusterStatus status) {
        AdminWire.ClusterStatus.Builder wire = AdminWire.ClusterStatus.newBuilder()
                .setEpoch(status.epoch())
                .setHoldNanos(status.holdNanos())
                .addAllMembers(each(status.members(), AdminMapping::memberToWire))
                .addAllAgents(each(status.agents(), AdminMapping::agentToWire));
        if (status.leader() != null) {
            wire.setLeader(status.leader());
        }
        return wire.build();
    }

    static ClusterStatus statusFromWire(AdminWire.ClusterStatus status) {
        return new ClusterStatus(
                status.hasLeader() ? status.getLeader() : null,
                status.getEpoch(),
                each(status.getMembersList(), AdminMapping::memberFromWire),
                each(status.getAgentsList(), AdminMapping::agentFromWire),
                status.getHoldNanos());
    }

    private static AdminWire.Member memberToWire(ClusterStatus.Member member) {
        AdminWire.Member.Builder wire = AdminWire.Member.newBuilder()
                .setId(member.id())
                .setHost(member.address().host())
                .setPort(member.address().port())
                .setRole(sameName(AdminWire.Member.Role.class, member.role()));
        member.commitIndex().ifPresent(wire::setCommitIndex);
        return wire.build();
    }

    private static ClusterStatus.Member memberFromWire(AdminWire.Member member) {
        return new ClusterStatus.Member(
                member.getId(),
                new Endpoint(member.getHost(), member.getPort()),
                sameName(ClusterStatus.Role.class, member.getRole()),
                member.hasCommitIndex() ? OptionalLong.of(member.getCommitIndex()) : OptionalLong.empty());
    }

    private static AdminWire.AgentView agentToWire(AgentView agent) {
        return AdminWire.AgentView.newBuilder()
                .setHolderId(agent.holderId())
                .setRegion(agent.region())
                .setName(agent.name())
                .setConnected(agent.connected())
                .setSinceRenewalNanos(agent.sinceRenewalNanos())
                .setLeases(agent.leases())
                .build();
    }

    private static AgentView agentFromWire(AdminWire.AgentView agent) {
        return new AgentView(
                agent.getHolderId(),
                agent.getRegion(),
                agent.getName(),
                agent.getConnected(),
                agent.getSinceRenewalNanos(),
                agent.getLeases());
    }
}
