package io.headgate.chaos.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts {@code headgate} from the test class path, in a JVM small enough for seven to share two cores. */
final class Program {
    static final int HEAP_MIB = 256;
    static final String CLASS_PATH = System.getProperty("java.class.path");

    private Program() {}

    static List<String> javaArguments(List<String> jvmOptions, List<String> arguments) {
        return Stream.of(
                        // SIGKILL would leave the performance data in the machine's temporary folder.
                        List.of(
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-XX:-UsePerfData",
                                "-Xms64m",
                                "-Xmx" + HEAP_MIB + "m"),
                        jvmOptions,
                        List.of("-XX:+ExitOnOutOfMemoryError", "-cp", CLASS_PATH, "io.headgate.cli.Main"),
                        arguments)
                .flatMap(List::stream)
                .toList();
    }

    /** Standard error is appended to the log. So is standard output, unless {@code output} is another file. */
    static Process start(List<String> jvmOptions, List<String> arguments, Path log, Path output) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + Files.createDirectories(log.resolveSibling("tmp"))));
        command.addAll(javaArguments(jvmOptions, arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().removeIf(name -> name.startsWith("HEADGATE_"));
        Process process = builder.start();
        // An interrupted build must leave no server behind.
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return process;
    }
}
