package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.view.PolicyStatus;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "status",
        description = "Show which agents have a policy's latest version, and whether a lowering has taken hold.",
        footer = "%nExample:%n  headgate policy status per-tenant")
final class PolicyStatusCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The id of a policy, or of a block.")
    private String id;

    @Override
    public void run() {
        PolicyStatus answer = admin.call(client -> client.read(AdminService.GET_POLICY_STATUS, id));
        output.print(() -> PolicyTables.status(answer), () -> PolicyJson.status(answer));
    }
}
