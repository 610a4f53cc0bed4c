package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs one of this machine's programs. */
public final class Shell {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private Shell() {}

    /** Returns the standard output, and fails the test unless the program exits with 0. */
    public static String run(String... command) {
        return run(new ProcessBuilder(command));
    }

    public static String run(ProcessBuilder program) {
        try {
            Path output = Files.createTempFile("headgate-", ".out");
            Path errors = Files.createTempFile("headgate-", ".err");
            Process process = program.redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                process.onExit()
                        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                        .join();
                assertThat(process.exitValue())
                        .as(
                                "the exit code of %s:%n%s%s",
                                program.command(), Files.readString(output), Files.readString(errors))
                        .isZero();
                return Files.readString(output);
            } finally {
                process.destroyForcibly();
                Files.delete(output);
                Files.delete(errors);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
