package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.ClusterJson;
import io.headgate.model.view.AgentView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterStatus;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "status",
        description = {"Show the leader, the coordinators and the agents.", "It exits with 1 if there is no leader."},
        footer = "%nExample:%n  headgate cluster status -o json")
final class ClusterStatusCommand extends OperatorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        ClusterStatus status = admin.call(AdminClient::clusterStatus);
        output.print(() -> text(status), () -> ClusterJson.of(status));
        return status.leader() == null ? ExitCode.SOFTWARE : ExitCode.OK;
    }

    private static String text(ClusterStatus status) {
        Table members = new Table("COORDINATOR", "RAFT ADDRESS", "ROLE", "COMMIT INDEX");
        for (ClusterStatus.Member member : status.members()) {
            members.row(member.id(), member.address(), Text.word(member.role()), ClusterJson.commitIndex(member));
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
        String hold = status.holdNanos() == 0
                ? ""
                : "Nothing is granted for another " + Text.span(status.holdNanos())
                        + ": this cluster was restored from a backup, and agents may still hold leases of the old one.\n";
        return "Leader " + Text.printable(leader) + ", epoch " + status.epoch() + "\n" + hold + "\n" + members + "\n"
                + (status.agents().isEmpty() ? "No agents." : agents);
    }
}
