package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.ClusterJson;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.ClusterCalls.Membership;
import java.util.List;
import picocli.CommandLine.Mixin;

/** What the commands that change the members or the leader share. */
abstract class MembershipCommand extends OperatorCommand implements Runnable {
    @Mixin
    ReasonOption reason;

    @Override
    public void run() {
        Membership after = admin.call(this::change);
        output.print(
                () -> Text.printable("The leader is " + after.leader() + ", and the members are "
                        + String.join(", ", after.members()) + "."),
                () -> ClusterJson.of(after));
        if (after.members().size() == 2) {
            output.warn(List.of("a cluster of two stops if either member does: add a third"));
        }
    }

    abstract Membership change(AdminClient client);
}
