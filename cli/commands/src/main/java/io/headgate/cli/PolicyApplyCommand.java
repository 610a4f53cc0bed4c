package io.headgate.cli;

import io.headgate.cli.output.PolicyTables;
import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.log.Draft;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.ApplyReport;
import io.headgate.policyfile.PolicyFile;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminRequests.Target;
import io.headgate.protocol.AdminService;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    @Option(
            names = "--prune-descriptors",
            description = "Then delete the other policies of each Envoy domain that the file has.")
    private boolean prunes;

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        List<Draft> drafts = draftsOf(PolicySource.read(file, command));
        ApplyReport report = admin.call(client -> apply(client, drafts));
        output.warn(report.warnings());
        output.print(() -> PolicyTables.report(report, dryRun), () -> PolicyJson.report(report, dryRun));
    }

    /** Deleting comes last, so that no descriptor is without a limit in between. */
    private ApplyReport apply(AdminClient client, List<Draft> drafts) {
        ApplyReport report = client.apply(drafts, dryRun, reason.text);
        List<String> leftOver = leftOverNodes(client, drafts);
        if (!prunes && !leftOver.isEmpty()) {
            output.warn(
                    List.of("the file's Envoy domains also have " + Text.count(leftOver.size(), "policy", "policies")
                            + " that it lacks, such as " + leftOver.get(0) + "; --prune-descriptors deletes them"));
        }
        for (String id : prunes ? leftOver : List.<String>of()) {
            if (!dryRun) {
                client.change(AdminService.DELETE_POLICY, new Target(id, reason.text));
            }
            Failures.say(command.commandLine().getErr(), (dryRun ? "would delete " : "deleted ") + id);
        }
        return report;
    }

    /** A node that was removed from an Envoy config goes on shaping its tree until its policy is deleted. */
    private static List<String> leftOverNodes(AdminClient client, List<Draft> drafts) {
        Set<String> ids = drafts.stream().map(Draft::id).collect(Collectors.toSet());
        Set<String> domains = drafts.stream()
                .flatMap(draft -> Stream.ofNullable(draft.policy().descriptor()))
                .map(DescriptorNode::domain)
                .collect(Collectors.toSet());
        return domains.isEmpty()
                ? List.of()
                : client.listPolicies().stream()
                        .map(PolicyVersion::policy)
                        .filter(policy -> policy.descriptor() != null
                                && domains.contains(policy.descriptor().domain())
                                && !ids.contains(policy.id()))
                        .map(Policy::id)
                        .toList();
    }

    private static List<Draft> draftsOf(PolicyFile policies) {
        return Draft.of(policies.policies(), policies.effectiveAt());
    }
}
