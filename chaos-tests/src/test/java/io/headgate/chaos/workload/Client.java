package io.headgate.chaos.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Asks the agents for decisions and records every call. Any thread may use it; one event loop does the I/O. */
public final class Client implements AutoCloseable {
    /** Longer than the longest pause, whose answers are the ones most worth checking. */
    private static final long TIMEOUT_SECONDS = 150;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Map<String, Connections> regions = new HashMap<>();
    private final Queue<Call> finished = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Call>> unawaited = new ConcurrentLinkedQueue<>();

    public Client(Map<String, InetSocketAddress> agents) {
        agents.forEach((region, agent) -> regions.put(region, new Connections(loop, agent)));
    }

    /** Sends one request and waits for it. A failure is a call with no answer. */
    public Call call(String region, Ask ask) {
        return start(region, ask).join();
    }

    /** Sends one request, whose answer will be in the history. */
    public void send(String region, Ask ask) {
        unawaited.add(start(region, ask));
    }

    /** Waits until every request sent so far is in the history. Only one thread may wait. */
    public void awaitAnswers() {
        // Only those: under open-loop traffic there is always a newer one.
        for (int left = unawaited.size(); left > 0; left--) {
            unawaited.remove().join();
        }
    }

    public History history() {
        return new History(finished.stream().toList());
    }

    /** The history so far, which is then forgotten, for a run too long to keep it all. */
    public History drain() {
        awaitAnswers();
        return new History(
                Stream.generate(finished::poll).takeWhile(Objects::nonNull).toList());
    }

    /** The calls that were sent after that time. */
    public History historySince(long nanos) {
        return new History(
                finished.stream().filter(call -> call.sentNanos() > nanos).toList());
    }

    public History history(Plan plan, String key) {
        return new History(finished.stream()
                .filter(call -> call.ask().policyId().equals(plan.id())
                        && call.ask().key().equals(key))
                .toList());
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, TIMEOUT_SECONDS, TimeUnit.SECONDS).syncUninterruptibly();
    }

    public static JsonNode bodyOf(Ask ask) {
        ObjectNode body = JSON.createObjectNode().put(ask.field(), ask.key()).put("cost", ask.cost());
        body.putObject("attributes").put(Plan.ATTRIBUTE, ask.policyId());
        return body;
    }

    CompletableFuture<Call> start(String region, Ask ask) {
        JsonNode body = bodyOf(ask);
        long startNanos = System.nanoTime();
        return regions.get(region)
                .post("/v1/decisions", body.toString())
                .orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .thenApply(response -> answered(region, ask, response))
                .exceptionally(failure ->
                        new Call(region, ask, startNanos, System.nanoTime(), Call.NO_ANSWER, failure.toString(), null))
                .whenComplete((call, never) -> finished.add(call));
    }

    private static Call answered(String region, Ask ask, Connections.Response response) {
        try {
            JsonNode answer = JSON.readTree(response.body());
            return new Call(
                    region,
                    ask,
                    response.sentNanos(),
                    response.receivedNanos(),
                    response.status(),
                    answer.path("reason").asText(response.body()),
                    answer.hasNonNull("retry_after_ms")
                            ? answer.get("retry_after_ms").asLong()
                            : null);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
