package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.protocol.AdminClient;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        description = "Delete a policy, so that it no longer limits requests.",
        footer = "%nExample:%n  headgate policy delete per-tenant")
final class PolicyDeleteCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Mixin
    private AdminOptions admin;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        try (AdminClient client = admin.connect()) {
            client.deletePolicy(id);
        }
        output.print(() -> "Deleted " + Text.printable(id) + ".", () -> Map.of("deleted", id));
    }
}
