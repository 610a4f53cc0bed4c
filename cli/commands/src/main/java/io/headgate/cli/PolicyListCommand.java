package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.PolicyWriter;
import io.headgate.policyfile.Rates;
import io.headgate.protocol.AdminClient;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        description = {"List the policies.", "The JSON form is a policy file."},
        footer = "%nExample:%n  headgate policy list -o json > policies.json")
final class PolicyListCommand implements Runnable {
    @Mixin
    private AdminOptions admin;

    @Mixin
    private OutputOption output;

    @Override
    public void run() {
        List<PolicyVersion> policies = admin.call(AdminClient::listPolicies);
        output.print(() -> table(policies), () -> PolicyWriter.document(policies));
    }

    private static String table(List<PolicyVersion> policies) {
        if (policies.isEmpty()) {
            return "No policies. Add some with 'headgate policy apply -f FILE'.";
        }
        Table table = new Table("POLICY", "VERSION", "SCOPE", "RATE", "BURST", "KEY", "MATCH", "REPLACES");
        for (PolicyVersion each : policies) {
            Policy policy = each.policy();
            table.row(
                    policy.id(),
                    each.version(),
                    policy.scope().isEmpty() ? Attributes.GLOBAL : String.join(",", policy.scope()),
                    Rates.format(policy.sustainedRate()),
                    policy.burstTokens(),
                    String.join(",", policy.key()),
                    policy.match().entrySet().stream()
                            .map(match -> match.getKey() + "=" + String.join(",", match.getValue()))
                            .collect(Collectors.joining(" ")),
                    String.join(",", policy.replaces()));
        }
        return table.toString();
    }
}
