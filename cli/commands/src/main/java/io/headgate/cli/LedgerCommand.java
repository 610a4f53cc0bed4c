package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "ledger",
        description = "See who holds each limit, and check the sums.",
        subcommands = {LedgerShowCommand.class, LedgerVerifyCommand.class},
        footer = "%nExample:%n  headgate ledger show per-tenant --key acme")
final class LedgerCommand {}
