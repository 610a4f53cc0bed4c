package io.headgate.cli;

import io.headgate.cli.output.AccessTables;
import io.headgate.coordinator.json.TokenJson;
import io.headgate.model.access.Identity;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import picocli.CommandLine.Command;

@Command(
        name = "whoami",
        description = "Show whom the cluster takes you for.",
        footer = "%nExample:%n  headgate token whoami")
final class TokenWhoamiCommand extends OperatorCommand implements Runnable {

    @Override
    public void run() {
        Identity answer = admin.call(client -> client.read(AdminService.GET_IDENTITY, new Nothing()));
        output.print(() -> AccessTables.identity(answer), () -> TokenJson.identity(answer));
    }
}
