package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.Json;
import io.headgate.model.view.AgentView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterStatus;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        description = {"Show the leader, the coordinators and the agents.", "It exits with 1 if there is no leader."},
        footer = "%nExample:%n  headgate cluster status -o json")
final class ClusterStatusCommand implements Callable<Integer> {
    @Mixin
    private AdminOptions admin;

    @Mixin
    private OutputOption output;

    @Override
    public Integer call() {
        ClusterStatus status = admin.call(AdminClient::clusterStatus);
        output.print(
                () -> text(status),
                () -> Json.object()
                        .with("leader", status.leader())
                        .with("epoch", status.epoch())
                        .with(
                                "members",
                                status.members().stream()
                                        .map(ClusterStatusCommand::member)
                                        .toList())
                        .with(
                                "agents",
                                status.agents().stream()
                                        .map(ClusterStatusCommand::agent)
                                        .toList())
                        .fields());
        return status.leader() == null ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private static String text(ClusterStatus status) {
        Table members = new Table("COORDINATOR", "RAFT ADDRESS", "ROLE", "COMMIT INDEX");
        for (ClusterStatus.Member member : status.members()) {
            members.row(member.id(), member.address(), Text.word(member.role()), commitIndex(member));
        }
        String leader = status.leader();
        if (leader == null) {
            return "No leader in epoch " + status.epoch()
                    + ": a majority of the coordinators must be up and connected.\n\n" + members;
        }
        Table agents = new Table("AGENT", "REGION", "HOLDER", "STATE", "RENEWED", "LEASES");
        for (AgentView agent : status.agents()) {
            agents.row(
                    agent.name(),
                    agent.region(),
                    agent.holderId(),
                    agent.connected() ? "connected" : "cut off",
                    Text.span(agent.sinceRenewalNanos()) + " ago",
                    agent.leases());
        }
        return "Leader " + Text.printable(leader) + ", epoch " + status.epoch() + "\n\n" + members + "\n"
                + (status.agents().isEmpty() ? "No agents." : agents);
    }

    private static Map<String, Object> member(ClusterStatus.Member member) {
        return Json.object()
                .with("id", member.id())
                .with("address", member.address().toString())
                .with("role", Text.word(member.role()))
                .with("commit_index", commitIndex(member))
                .fields();
    }

    private static Map<String, Object> agent(AgentView agent) {
        return Json.object()
                .with("name", agent.name())
                .with("region", agent.region())
                .with("holder_id", agent.holderId())
                .with("connected", agent.connected())
                .with("renewed_ms_ago", TimeUnit.NANOSECONDS.toMillis(agent.sinceRenewalNanos()))
                .with("leases", agent.leases())
                .fields();
    }

    private static @Nullable Long commitIndex(ClusterStatus.Member member) {
        return member.commitIndex().isPresent() ? member.commitIndex().getAsLong() : null;
    }
}
