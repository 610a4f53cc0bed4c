package io.headgate.cli;

import io.headgate.cli.output.Text;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.PolicyFile;
import io.headgate.policyfile.PolicyWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "validate",
        description = "Check a policy file. It needs no cluster.",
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
        output.print(
                () -> Text.count(policies.size(), "policy is", "policies are") + " valid.",
                () -> PolicyWriter.document(policies));
    }
}
