package io.headgate.cli;

import java.io.InputStream;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "headgate",
        description = "A global, multi-region rate limiter with an exact ceiling and local decisions.",
        versionProvider = HeadgateCommand.Release.class,
        subcommands = {
            DevCommand.class,
            CoordinatorCommand.class,
            AgentCommand.class,
            PolicyCommand.class,
            BlockCommand.class,
            AuditCommand.class,
            TokenCommand.class,
            LedgerCommand.class,
            ClusterCommand.class,
            CertsCommand.class,
            SimulateCommand.class
        },
        footer = {
            "%nExample:%n  headgate dev",
            "%nEach option can come from a variable: --data-dir from HEADGATE_DATA_DIR.",
            "Exit codes: 0 done, 1 failed or violation found, 2 bad usage or input."
        })
final class HeadgateCommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private final InputStream standardInput;

    HeadgateCommand(InputStream standardInput) {
        this.standardInput = standardInput;
    }

    InputStream standardInput() {
        return standardInput;
    }

    static final class Release implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String release = Release.class.getPackage().getImplementationVersion();
            return new String[] {"headgate " + Objects.requireNonNullElse(release, "(not packaged)")};
        }
    }
}
