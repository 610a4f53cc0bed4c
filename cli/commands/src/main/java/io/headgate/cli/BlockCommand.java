package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "block",
        description = "Refuse a tenant, credential, user or network in an emergency.",
        subcommands = {BlockAddCommand.class, BlockApproveCommand.class, BlockLiftCommand.class, BlockListCommand.class
        },
        footer = "%nExample:%n  headgate block add --tenant acme --reason 'runaway job'")
final class BlockCommand {}
