package io.headgate.cli;

import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterCalls.Membership;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        description = {
            "Add a coordinator to the cluster, and wait until it votes.",
            "Start it first, on an empty folder, with --join."
        },
        footer = "%nExample:%n  headgate cluster add c4=127.0.0.1:7464")
final class ClusterAddCommand extends MembershipCommand {
    @Parameters(paramLabel = "ID=HOST:PORT", description = "Its id and Raft address.")
    private String peer;

    @Override
    Membership change(AdminClient client) {
        PeerAddress member = PeerAddress.parse("", peer);
        return client.addMember(member.id(), member.address(), reason.text);
    }
}
