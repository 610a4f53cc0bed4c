package io.headgate.cli;

import picocli.CommandLine.Command;

@Command(
        name = "cluster",
        description = "See and change the coordinators; back up and restore.",
        subcommands = {
            ClusterStatusCommand.class,
            ClusterAddCommand.class,
            ClusterRemoveCommand.class,
            ClusterTransferCommand.class,
            ClusterBackupCommand.class,
            ClusterRestoreCommand.class
        },
        footer = "%nExample:%n  headgate cluster status")
final class ClusterCommand {}
