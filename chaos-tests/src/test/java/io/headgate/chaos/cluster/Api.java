package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** JSON over HTTP to one server, on connections that are kept open. */
public final class Api {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final int port;
    private final @Nullable String token;
    private final Duration timeout;

    /** A response. */
    public record Reply(int status, JsonNode body) {
        /** The body, or a failed test unless the status is a success. */
        public JsonNode ok() {
            assertThat(status).as("the status of %s", body).isBetween(200, 299);
            return body;
        }
    }

    Api(int port) {
        this(port, null, Duration.ofMinutes(1));
    }

    private Api(int port, @Nullable String token, Duration timeout) {
        this.port = port;
        this.token = token;
        this.timeout = timeout;
    }

    public Api withToken(String bearer) {
        return new Api(port, bearer, timeout);
    }

    public Api withTimeout(Duration patience) {
        return new Api(port, token, patience);
    }

    public Reply get(String path) {
        return call("GET", path, null);
    }

    public Reply call(String method, String path, @Nullable Object body) {
        return send(method, path, body).join();
    }

    public CompletableFuture<Reply> send(String method, String path, @Nullable Object body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + Ports.address(port) + path))
                .timeout(timeout)
                .header("content-type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(
                                        JSON.valueToTree(body).toString()));
        if (token != null) {
            request.header("authorization", "Bearer " + token);
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(Api::replyOf);
    }

    private static Reply replyOf(HttpResponse<String> response) {
        try {
            return new Reply(response.statusCode(), JSON.readTree(response.body()));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
