package io.headgate.cli;

import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterCalls.Membership;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        description = {
            "Remove a coordinator from the cluster. A leader hands over first.",
            "It is refused if the rest would have no majority."
        },
        footer = "%nExample:%n  headgate cluster remove c2")
final class ClusterRemoveCommand extends MembershipCommand {
    @Parameters(paramLabel = "ID", description = "The coordinator.")
    private String id;

    @Override
    Membership change(AdminClient client) {
        return client.removeMember(id, reason.text);
    }
}
