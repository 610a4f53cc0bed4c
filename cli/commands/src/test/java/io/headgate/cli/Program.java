package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.model.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A child process whose output, both streams of it, goes to a file. */
final class Program implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final AtomicInteger NEXT_PORT = new AtomicInteger(27_500 + new Random().nextInt(4_000));

    private final Process process;
    private final Path log;

    Program(ProcessBuilder builder, Path folder) throws IOException {
        log = Files.createTempFile(folder, "output", ".log");
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    /** The headgate command in a JVM of its own, with {@code folder/tmp} for temporary files. */
    static Program headgate(Path folder, String args) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(args.split(" ")));
        return new Program(new ProcessBuilder(command).directory(folder.toFile()), folder);
    }

    /** Below the range that the kernel hands out, so that no outgoing connection takes it before it is used. */
    static Endpoint freePort() {
        try (ServerSocket probe = new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
            return new Endpoint("127.0.0.1", probe.getLocalPort());
        } catch (IOException taken) {
            return freePort();
        }
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    /** Waits for the pattern to be printed, and returns its first group. */
    String awaitOutput(String regex) throws IOException {
        Pattern pattern = Pattern.compile(regex);
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive() || pattern.matcher(output()).find());
        Matcher found = pattern.matcher(output());
        assertThat(found.find()).as(output()).isTrue();
        return found.group(1);
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
        return process.exitValue();
    }

    /** Sends SIGTERM and waits. */
    void stop() throws InterruptedException {
        process.destroy();
        awaitExit();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
