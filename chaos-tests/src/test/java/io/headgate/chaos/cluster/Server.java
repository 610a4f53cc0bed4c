package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One coordinator or agent process. It keeps its arguments and its log across restarts. */
final class Server {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final int HTTP_TIMEOUT_MILLIS = 30_000;

    private final Host host;
    private final Path log;
    private List<String> arguments = List.of();
    private CompletableFuture<Integer> exit = CompletableFuture.completedFuture(0);
    private int loggedBeforeStart;

    Server(Host host, Path log) {
        this.host = host;
        this.log = log;
    }

    Host host() {
        return host;
    }

    /** Starts the process, without waiting for it. */
    void start(List<String> newArguments) throws IOException {
        arguments = newArguments;
        start();
    }

    void start() throws IOException {
        loggedBeforeStart = logged().length();
        exit = host.start(arguments, log);
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    void kill() {
        end("KILL");
    }

    /** Sends SIGTERM, and returns once the process has shut down. */
    void stop() {
        end("TERM");
    }

    void signal(String name) {
        assertRunning();
        host.signal(name);
    }

    Optional<Integer> exitCode() {
        return Optional.ofNullable(exit.getNow(null));
    }

    void awaitListening() {
        awaitPage("/healthz");
    }

    void awaitReady() {
        awaitPage("/readyz");
    }

    /** Waits for the running process, and no earlier one, to write the text. */
    void awaitLogged(String text) {
        await(log.getFileName() + ": " + text)
                .atMost(START_TIMEOUT)
                .failFast(this::assertRunning)
                .until(() -> logged().indexOf(text, loggedBeforeStart) >= 0);
    }

    void assertRunning() {
        assertThat(exitCode())
                .as(() -> "the exit code of the process of " + log + ", which wrote:\n" + logged())
                .isEmpty();
    }

    private String logged() {
        return Files.exists(log) ? contentOf(log.toFile(), StandardCharsets.UTF_8) : "";
    }

    private void end(String signal) {
        if (!exit.isDone()) {
            host.signal(signal);
            exit.copy().orTimeout(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        }
    }

    private void awaitPage(String path) {
        await(log.getFileName() + ": " + path)
                .atMost(START_TIMEOUT)
                .pollDelay(Duration.ZERO)
                .failFast(this::assertRunning)
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> get(path));
    }

    /** Returns the page, or throws unless the status is a success. */
    String get(String path) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create("http://" + Ports.address(host.loopbackPort(Port.HTTP)) + path)
                        .toURL()
                        .openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(HTTP_TIMEOUT_MILLIS);
        connection.setReadTimeout(HTTP_TIMEOUT_MILLIS);
        try {
            return new String(connection.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } finally {
            connection.disconnect();
        }
    }
}
