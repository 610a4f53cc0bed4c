package io.headgate.cli;

import io.headgate.cli.output.AccessTables;
import io.headgate.coordinator.json.TokenJson;
import io.headgate.model.log.IssuedToken;
import io.headgate.model.view.Page;
import io.headgate.protocol.AdminService;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List the tokens, without their secrets.",
        footer = "%nExample:%n  headgate token list")
final class TokenListCommand extends OperatorCommand implements Runnable {

    @Override
    public void run() {
        List<IssuedToken> all = admin.call(client -> client.list(AdminService.LIST_TOKENS));
        output.print(() -> AccessTables.tokens(all), () -> TokenJson.page(new Page<>(all, "")));
    }
}
