package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.view.ApplyReport;
import io.headgate.protocol.AdminRequests.Rollback;
import io.headgate.protocol.AdminService;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rollback",
        description = "Apply an earlier version of a policy again, as a new version. It also undoes a deletion.",
        footer = "%nExample:%n  headgate policy rollback per-tenant --to 3")
final class PolicyRollbackCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "VERSION",
            description = "The version to go back to, from 'policy history'.")
    private long version;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    private boolean dryRun;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        ApplyReport report = admin.call(
                client -> client.change(AdminService.ROLL_BACK, new Rollback(id, version, dryRun, reason.text)));
        output.warn(report.warnings());
        output.print(() -> PolicyTables.report(report, dryRun), () -> PolicyJson.report(report, dryRun));
    }
}
