package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "certs",
        description = "Make the certificates that secure a cluster.",
        subcommands = {CertsCreateCommand.class, CertsIssueCommand.class, CertsRenewCommand.class},
        footer = "%nExample:%n  headgate certs create --peers c1=10.0.0.1,c2=10.0.0.2,c3=10.0.0.3 --regions us,eu")
final class CertsCommand {}
