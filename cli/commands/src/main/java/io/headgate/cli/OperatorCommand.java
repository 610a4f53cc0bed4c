package io.headgate.cli;

import picocli.CommandLine.Mixin;

/** What every command that asks the coordinators takes. */
abstract class OperatorCommand {
    @Mixin
    AdminOptions admin;

    @Mixin
    OutputOption output;
}
