package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.log.Pending;
import io.headgate.model.view.Page;
import io.headgate.protocol.AdminService;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "pending",
        description = "List the versions that wait for their effective_at.",
        footer = "%nExample:%n  headgate policy pending")
final class PolicyPendingCommand extends OperatorCommand implements Runnable {

    @Override
    public void run() {
        List<Pending> all = admin.call(client -> client.list(AdminService.LIST_PENDING));
        output.print(() -> PolicyTables.pending(all), () -> PolicyJson.pendingPage(new Page<>(all, "")));
    }
}
