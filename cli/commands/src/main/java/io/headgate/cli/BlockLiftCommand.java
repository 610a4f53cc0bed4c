package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.BlockJson;
import io.headgate.model.log.Block;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "lift",
        description = "End a block, or withdraw one that awaits approval.",
        footer = "%nExample:%n  headgate block lift block:3f9a01c27b44")
final class BlockLiftCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The block's id.")
    private String id;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        admin.call(client -> client.change(AdminService.LIFT_BLOCK, new Target(id, reason.text)));
        output.print(() -> "Lifted " + Text.printable(Block.fullId(id)) + ".", () -> BlockJson.lifted(id));
    }
}
