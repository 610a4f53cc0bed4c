package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One coordinator or agent process. It keeps its arguments and its log across restarts. */
final class Server {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
    private static final int HTTP_TIMEOUT_MILLIS = 30_000;

    private final List<String> arguments;
    private final int httpPort;
    private final Path log;
    private Process process;

    /** Starts the process, without waiting for it. */
    Server(List<String> arguments, int httpPort, Path log) throws IOException {
        this.arguments = arguments;
        this.httpPort = httpPort;
        this.log = log;
        start();
    }

    void start() throws IOException {
        process = Program.start(arguments, log, log);
    }

    /** Sends SIGKILL, and returns once the process is gone. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Sends SIGTERM, and returns once the process has shut down. */
    void stop() {
        process.destroy();
        process.onExit().orTimeout(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    }

    void awaitReady() {
        await(log.getFileName() + ": /readyz")
                .atMost(START_TIMEOUT)
                .failFast(this::assertRunning)
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> get("/readyz"));
    }

    void assertRunning() throws IOException {
        assertThat(process.isAlive())
                .as("the process of %s is running; it wrote:%n%s", log, Files.readString(log))
                .isTrue();
    }

    InetSocketAddress httpAddress() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), httpPort);
    }

    /** Returns the page, or throws unless the status is a success. */
    String get(String path) throws IOException {
        HttpURLConnection connection = (HttpURLConnection)
                URI.create("http://" + Ports.address(httpPort) + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(HTTP_TIMEOUT_MILLIS);
        connection.setReadTimeout(HTTP_TIMEOUT_MILLIS);
        try {
            return new String(connection.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } finally {
            connection.disconnect();
        }
    }
}
