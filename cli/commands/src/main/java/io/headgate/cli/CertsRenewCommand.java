package io.headgate.cli;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "renew",
        description = "Replace certificates and their keys, keeping their roles and hosts.",
        footer = "%nExample:%n  headgate certs renew c1 c2 c3")
final class CertsRenewCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "NAME", arity = "1..*", description = "A folder in --certs-dir.")
    private List<String> names;

    @Mixin
    private CertsFolder folder;

    @Override
    public void run() {
        List<Grantee> grantees = names.stream().distinct().map(folder::existing).toList();
        command.commandLine().getOut().print(folder.issue(Authority.open(folder.authority()), grantees));
    }
}
