package io.headgate.cli;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.tls.CertifiedName;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "issue",
        description = "Issue one more certificate. Unlike a token, it cannot be revoked alone.",
        footer = "%nExample:%n  headgate certs issue agent-ap --role agent --subject ap")
final class CertsIssueCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "NAME", description = "Names its folder, and its holder in the audit log.")
    private String name;

    @Option(
            names = "--role",
            required = true,
            paramLabel = "ROLE",
            description = "coordinator, admin, viewer, owner, agent or caller.")
    private String role;

    @Option(names = "--subject", paramLabel = "NAME", description = "An agent's region, or an owner's name.")
    private String subject = "";

    @Option(
            names = "--hosts",
            paramLabel = "HOST",
            split = ",",
            description = "The names and addresses at which a coordinator or agent is dialled.")
    private List<String> hosts = List.of();

    @Mixin
    private CertsFolder folder;

    @Override
    public void run() {
        List<Grantee> grantees = List.of(CertsFolder.grantee(
                BadInputException.ifRefused("", () -> new CertifiedName(role.toLowerCase(Locale.ROOT), name, subject)),
                hosts));
        folder.checkNew(grantees);
        command.commandLine().getOut().print(folder.issue(Authority.open(folder.authority()), grantees));
    }
}
