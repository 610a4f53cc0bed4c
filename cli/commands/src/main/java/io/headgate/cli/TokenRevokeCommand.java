package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.TokenJson;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "revoke",
        description = "Revoke a token, on every coordinator and agent.",
        footer = "%nExample:%n  headgate token revoke search-ci")
final class TokenRevokeCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "NAME", description = "The token's name.")
    private String id;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        admin.call(client -> client.change(AdminService.REVOKE_TOKEN, new Target(id, reason.text)));
        output.print(() -> "Revoked " + Text.printable(id) + ".", () -> TokenJson.revoked(id));
    }
}
