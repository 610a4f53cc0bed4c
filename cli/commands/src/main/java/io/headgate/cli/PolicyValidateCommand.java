package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.PolicyJson;
import io.headgate.model.log.Draft;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.Overshoot;
import io.headgate.policyfile.PolicyFile;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "validate",
        description = "Check a policy file, and print the worst-case overshoot of each policy. It needs no cluster.",
        footer = "%nExample:%n  headgate policy validate -f policies.yaml")
final class PolicyValidateCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = PolicySource.DESCRIPTION)
    private Path file;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        PolicyFile read = PolicySource.read(file, command);
        List<PolicyVersion> policies = read.policies();
        output.warn(read.outsideReferences());
        output.print(() -> summary(policies), () -> PolicyJson.file(Draft.of(policies, read.effectiveAt())));
    }

    private static String summary(List<PolicyVersion> policies) {
        Table table = new Table("POLICY", "WORST-CASE OVERSHOOT");
        policies.forEach(each -> table.row(each.policy().id(), Overshoot.of(each.policy())));
        return (policies.isEmpty() ? "" : table.toString()) + Text.count(policies.size(), "policy is", "policies are")
                + " valid.";
    }
}
