package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.stream.ShadowTally;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "shadow",
        description = "Show what a shadow policy would have refused, and the keys most affected.",
        footer = "%nExample:%n  headgate policy shadow per-tenant-next")
final class PolicyShadowCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Override
    public void run() {
        ShadowTally answer = admin.call(client -> client.read(AdminService.GET_SHADOW_TALLY, id));
        output.print(() -> PolicyTables.shadow(answer), () -> PolicyJson.shadow(answer));
    }
}
