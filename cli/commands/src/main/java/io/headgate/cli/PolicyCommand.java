package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "policy",
        description = "Check, apply, read and delete policies.",
        subcommands = {
            PolicyApplyCommand.class,
            PolicyValidateCommand.class,
            PolicyListCommand.class,
            PolicyGetCommand.class,
            PolicyDeleteCommand.class
        },
        footer = "%nExample:%n  headgate policy apply -f policies.yaml")
final class PolicyCommand {}
