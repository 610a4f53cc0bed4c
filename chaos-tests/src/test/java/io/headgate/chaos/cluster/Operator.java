package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs operator commands against one cluster, each as a process of its own. */
public final class Operator {
    private static final long TIMEOUT_SECONDS = 120;

    private final String coordinators;
    private final Path logs;

    Operator(String coordinators, Path logs) {
        this.coordinators = coordinators;
        this.logs = logs;
    }

    /** Returns the command's standard output, and fails the test unless it exits with 0. */
    public String run(String... command) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.addAll(List.of("--coordinators", coordinators, "--timeout", "1m"));
        return runAlone(arguments);
    }

    /** The same, for a command that needs no cluster. */
    public String runAlone(List<String> arguments) throws IOException, InterruptedException {
        Path output = Files.createTempFile(logs, arguments.get(0) + "-" + arguments.get(1) + "-", ".out");
        Path log = logs.resolve("operator.log");
        Process process = Program.start(List.of(), arguments, log, output);
        try {
            assertThat(process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS))
                    .as("%s ends", arguments)
                    .isTrue();
            assertThat(process.exitValue())
                    .as("the exit code of %s:%n%s%s", arguments, Files.readString(output), Files.readString(log))
                    .isZero();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
