package io.headgate.cli;

import io.headgate.cli.output.AccessTables;
import io.headgate.coordinator.json.BlockJson;
import io.headgate.model.log.Block;
import io.headgate.model.view.Page;
import io.headgate.protocol.AdminService;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List the blocks that are in force or await approval.",
        footer = "%nExample:%n  headgate block list")
final class BlockListCommand extends OperatorCommand implements Runnable {

    @Override
    public void run() {
        List<Block> all = admin.call(client -> client.list(AdminService.LIST_BLOCKS));
        output.print(() -> AccessTables.blocks(all), () -> BlockJson.page(new Page<>(all, "")));
    }
}
