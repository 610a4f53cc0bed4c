package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description = "Drop the version of a policy that waits for its effective_at.",
        footer = "%nExample:%n  headgate policy cancel per-tenant")
final class PolicyCancelCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        admin.call(client -> client.change(AdminService.CANCEL_PENDING, new Target(id, reason.text)));
        output.print(
                () -> "Cancelled the pending version of " + Text.printable(id) + ".", () -> PolicyJson.cancelled(id));
    }
}
