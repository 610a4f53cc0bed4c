package io.headgate.cli;

import picocli.CommandLine.Option;

/** Why an operator makes a change. */
final class ReasonOption {
    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit log.")
    String text = "";
}
