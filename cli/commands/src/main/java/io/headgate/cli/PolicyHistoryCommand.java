package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.view.PolicyHistory;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "Show a policy's versions, newest first: who made each, why, and what it changed.",
        footer = "%nExample:%n  headgate policy history per-tenant")
final class PolicyHistoryCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Override
    public void run() {
        PolicyHistory answer = admin.call(client -> client.read(AdminService.GET_HISTORY, id));
        output.print(() -> PolicyTables.history(answer), () -> PolicyJson.history(answer));
    }
}
