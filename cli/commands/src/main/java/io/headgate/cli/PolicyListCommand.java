package io.headgate.cli;

import io.headgate.cli.output.Table;
import io.headgate.cli.output.Text;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import io.headgate.policyfile.Algorithms;
import io.headgate.policyfile.PolicyWriter;
import io.headgate.policyfile.Rates;
import io.headgate.protocol.AdminClient;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = {"List the policies.", "The JSON form is a policy file."},
        footer = "%nExample:%n  headgate policy list -o json > policies.json")
final class PolicyListCommand extends OperatorCommand implements Runnable {
    @Override
    public void run() {
        List<PolicyVersion> policies = admin.call(AdminClient::listPolicies);
        output.print(() -> table(policies), () -> PolicyWriter.document(policies));
    }

    private static String table(List<PolicyVersion> policies) {
        if (policies.isEmpty()) {
            return "No policies. Add some with 'headgate policy apply -f FILE'.";
        }
        Table table = new Table(
                "POLICY",
                "VERSION",
                "ACTION",
                "SCOPE",
                "RATE",
                "BURST",
                "KEY",
                "MATCH",
                "REPLACES",
                "ROLLOUT",
                "OWNER");
        for (PolicyVersion each : policies) {
            Policy policy = each.policy();
            boolean isQuota = policy.algorithm() instanceof Algorithm.Quota;
            boolean limits = policy.action().hasLimit();
            table.row(
                    policy.id(),
                    each.version(),
                    Text.word(policy.action()),
                    scope(policy),
                    !limits ? null : isQuota ? Algorithms.inWords(policy) : Rates.format(policy.sustainedRate()),
                    limits && !isQuota ? policy.burstTokens() : null,
                    String.join(",", policy.key()),
                    match(policy),
                    String.join(",", policy.replaces()),
                    rollout(policy.rollout()),
                    policy.owner());
        }
        return table.toString();
    }

    private static String scope(Policy policy) {
        DescriptorNode node = policy.descriptor();
        if (node != null && node.isForOverrides()) {
            return "descriptor";
        }
        List<String> names = node == null ? policy.scope() : node.countedKeys();
        return names.isEmpty() ? Attributes.GLOBAL : String.join(",", names);
    }

    private static String match(Policy policy) {
        DescriptorNode node = policy.descriptor();
        if (node != null) {
            return node.domain() + ":"
                    + node.entries().stream().map(String::valueOf).collect(Collectors.joining(";"));
        }
        return policy.match().entrySet().stream()
                .map(match -> match.getKey() + "=" + String.join(",", match.getValue()))
                .collect(Collectors.joining(" "));
    }

    private static String rollout(Rollout rollout) {
        String percent = BigDecimal.valueOf(rollout.basisPoints(), 2)
                        .stripTrailingZeros()
                        .toPlainString() + "%";
        return rollout.equals(Rollout.EVERYWHERE)
                ? ""
                : Stream.concat(Stream.of(percent), rollout.regions().stream()).collect(Collectors.joining(","));
    }
}
