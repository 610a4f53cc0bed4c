package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.log.Draft;
import io.headgate.model.view.ApplyReport;
import io.headgate.policyfile.PolicyFile;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "apply",
        description = {
            "Create, change or schedule the policies in a file, all or none.",
            "Other policies are left alone."
        },
        footer = "%nExample:%n  headgate policy apply -f policies.yaml --reason 'launch day'")
final class PolicyApplyCommand extends OperatorCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = PolicySource.DESCRIPTION)
    private Path file;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    private boolean dryRun;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        List<Draft> drafts = draftsOf(PolicySource.read(file, command));
        ApplyReport report = admin.call(client -> client.apply(drafts, dryRun, reason.text));
        output.warn(report.warnings());
        output.print(() -> PolicyTables.report(report, dryRun), () -> PolicyJson.report(report, dryRun));
    }

    private static List<Draft> draftsOf(PolicyFile policies) {
        return Draft.of(policies.policies(), policies.effectiveAt());
    }
}
