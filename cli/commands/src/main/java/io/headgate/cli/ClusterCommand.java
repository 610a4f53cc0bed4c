package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "cluster",
        description = "See the coordinators and agents.",
        subcommands = ClusterStatusCommand.class,
        footer = "%nExample:%n  headgate cluster status")
final class ClusterCommand {}
