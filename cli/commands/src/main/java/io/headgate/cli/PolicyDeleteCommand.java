package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete a policy, so that it no longer limits requests. Its history stays.",
        footer = "%nExample:%n  headgate policy delete per-tenant")
final class PolicyDeleteCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        admin.call(client -> client.change(AdminService.DELETE_POLICY, new Target(id, reason.text)));
        output.print(() -> "Deleted " + Text.printable(id) + ".", () -> PolicyJson.deleted(id));
    }
}
