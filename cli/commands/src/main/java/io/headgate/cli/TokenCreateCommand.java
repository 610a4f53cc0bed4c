package io.headgate.cli;

import io.headgate.coordinator.json.TokenJson;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "create",
        description = {
            "Create a bearer token, and print it.",
            "The cluster keeps only its hash, so it cannot be shown again."
        },
        footer = "%nExample:%n  headgate token create search-ci --role owner --subject search")
final class TokenCreateCommand extends OperatorCommand implements Runnable {
    @Parameters(paramLabel = "NAME", description = "What the audit log calls whoever uses it.")
    private String name;

    @Option(
            names = "--role",
            required = true,
            paramLabel = "ROLE",
            description = "admin, viewer, owner, agent or caller.")
    private Role role;

    @Option(
            names = "--subject",
            paramLabel = "TEXT",
            description = "For an owner, the owner that its policies name. For an agent, its region.")
    private String subject = "";

    @Mixin
    private ReasonOption reason;

    @Override
    public void run() {
        Identity identity = new Identity(name, role, subject);
        String token = admin.call(client -> client.createToken(identity, reason.text));
        output.print(() -> token, () -> TokenJson.created(identity, token));
    }
}
