package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "token",
        description = "Create, list and revoke bearer tokens.",
        subcommands = {
            TokenCreateCommand.class,
            TokenListCommand.class,
            TokenRevokeCommand.class,
            TokenWhoamiCommand.class
        },
        footer = "%nExample:%n  headgate token create dashboard --role viewer")
final class TokenCommand {}
