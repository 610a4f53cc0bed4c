package io.headgate.cli;

import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterCalls.Membership;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "transfer-leader",
        description = "Have another coordinator lead.",
        footer = "%nExample:%n  headgate cluster transfer-leader c3")
final class ClusterTransferCommand extends MembershipCommand {
    @Parameters(paramLabel = "ID", arity = "0..1", description = "Which. Default: the one that is most up to date.")
    private String id = "";

    @Override
    Membership change(AdminClient client) {
        return client.transferLeader(id, reason.text);
    }
}
