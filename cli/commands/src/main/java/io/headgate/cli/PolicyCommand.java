package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "policy",
        description = "Check, apply, read, roll back and delete policies.",
        subcommands = {
            PolicyApplyCommand.class,
            PolicyValidateCommand.class,
            PolicyImportEnvoyCommand.class,
            PolicyListCommand.class,
            PolicyGetCommand.class,
            PolicyHistoryCommand.class,
            PolicyRollbackCommand.class,
            PolicyDeleteCommand.class,
            PolicyStatusCommand.class,
            PolicyShadowCommand.class,
            PolicyPendingCommand.class,
            PolicyCancelCommand.class
        },
        footer = "%nExample:%n  headgate policy apply -f policies.yaml")
final class PolicyCommand {}
