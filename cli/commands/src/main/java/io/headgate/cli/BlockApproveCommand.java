package io.headgate.cli;

import io.headgate.cli.output.AccessTables;
import io.headgate.coordinator.json.BlockJson;
import io.headgate.model.log.Block;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "approve",
        description = "Put in force a block that another admin has requested.",
        footer = "%nExample:%n  headgate block approve block:3f9a01c27b44")
final class BlockApproveCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The block's id.")
    private String id;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        Block block = admin.call(client -> client.change(AdminService.APPROVE_BLOCK, new Target(id, reason.text)));
        output.print(() -> AccessTables.block(block), () -> BlockJson.of(block));
    }
}
