package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.Json;
import io.headgate.model.log.Outcome;
import io.headgate.policyfile.PolicyFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "apply",
        description = {"Create or change the policies in a file, all or none.", "Other policies are left alone."},
        footer = "%nExample:%n  headgate policy apply -f policies.yaml")
final class PolicyApplyCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = PolicySource.DESCRIPTION)
    private Path file;

    @Mixin
    private AdminOptions admin;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        PolicyFile policies = PolicySource.read(file, command);
        List<Outcome.PolicyResult> results = admin.call(client -> client.applyPolicies(policies.policies()));
        output.print(
                () -> table(results),
                () -> Map.of(
                        "policies",
                        results.stream().map(PolicyApplyCommand::json).toList()));
    }

    private static String table(List<Outcome.PolicyResult> results) {
        Table table = new Table("POLICY", "VERSION", "CHANGE");
        results.forEach(result -> table.row(result.policyId(), result.version(), Text.word(result.change())));
        return table.toString();
    }

    private static Map<String, Object> json(Outcome.PolicyResult result) {
        return Json.object()
                .with("id", result.policyId())
                .with("version", result.version())
                .with("change", Text.word(result.change()))
                .fields();
    }
}
