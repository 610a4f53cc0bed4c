package io.headgate.cli;

import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.PolicyWriter;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "get",
        description = "Print one policy as YAML or JSON that can be applied again.",
        footer = "%nExample:%n  headgate policy get per-tenant > per-tenant.yaml")
final class PolicyGetCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "ID", description = "The policy's id.")
    private String id;

    @Override
    public void run() {
        PolicyVersion policy = admin.call(client -> client.getPolicy(id));
        Map<String, Object> document = PolicyWriter.document(policy);
        output.print(() -> PolicyWriter.yaml(document), () -> document);
    }
}
