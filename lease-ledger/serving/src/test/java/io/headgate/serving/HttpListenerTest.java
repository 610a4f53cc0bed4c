package io.headgate.serving;

import static io.headgate.serving.RawClient.request;
import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.POST;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.serving.RawClient.Reply;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
final class HttpListenerTest {
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Duration SHORT = Duration.ofMillis(200);
    private static final int ROOMY_BYTES = 100_000;
    private static final Response MEGABYTE = Response.text(OK, "x".repeat(1 << 20));

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final BlockingQueue<CompletableFuture<Response>> promised = new LinkedBlockingQueue<>();
    private final AtomicInteger handled = new AtomicInteger();
    private final AtomicBoolean healthy = new AtomicBoolean(true);
    private final AtomicBoolean ready = new AtomicBoolean();
    private final List<AutoCloseable> open = new ArrayList<>();
    private HttpListener listener;

    @BeforeEach
    void startWithDefaultCaps() {
        start(Caps.DEFAULT);
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    @Test
    void oneConnectionServesManyRequestsWhateverSurroundsThePath() throws IOException {
        RawClient client = connect();
        assertThat(client.get("/count").body()).isEqualTo("1");
        assertThat(client.get("/count?a=b").body()).isEqualTo("2");
        assertThat(client.get("http://localhost/count").body()).isEqualTo("3");
    }

    @Test
    void aPathParameterAndTheQueryAreDecoded() throws IOException {
        RawClient client = connect();
        assertThat(client.get("/things/a%2Fb+%C3%A9?x=1+2&x=3").body()).isEqualTo("a/b+\u00e9 {x=[1 2, 3]}");
        assertProblem(client.get("/things/"), 404);
        assertProblem(client.get("/things/a/b"), 404);
        assertProblem(client.get("/things/%zz"), 400);
        assertProblem(client.get("/things/a?x=%"), 400);
    }

    @Test
    void bodiesThatAreStillArrivingShareOneBudget() throws Exception {
        int budget = Caps.MAX_BUFFERED_BODY_BYTES;
        start(new Caps(budget, 10, 10, LONG, LONG));
        String head = "POST /count HTTP/1.1\r\nContent-Length: " + budget + "\r\n\r\n";
        RawClient large = connect().send(head + "x".repeat(budget - 1));
        Awaitility.await()
                .atMost(LONG)
                .until(() -> registry.get("headgate.http.buffered").gauge().value() == budget - 1);
        assertRefused(chunked("ab", "cd"), 503);
        assertProblem(large.send("x").read(), 405);
        assertThat(connect().send(chunked("ab", "cd")).read().body()).isEqualTo("abcd");
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderWhenEarlierOnesAreLate() throws Exception {
        RawClient client = connect().send(request("/later") + request("/count") + request("/later"));
        CompletableFuture<Response> first = promised.take();
        promised.take().complete(Response.text(OK, "third"));
        first.complete(Response.text(OK, "first"));
        assertThat(List.of(client.read(), client.read(), client.read()))
                .extracting(Reply::body)
                .containsExactly("first", "1", "third");
    }

    @Test
    void aConnectionOwedTooManyAnswersIsNotReadUntilTheyAreSent() throws Exception {
        RawClient client = connect().send(request("/later") + request("/count").repeat(500));
        int cap = Caps.DEFAULT.maxQueuedRequests();
        await(() -> handled.get() >= cap - 1);
        assertThat(connect().get("/healthz").status()).isEqualTo(200);
        assertThat(handled).hasValue(cap - 1);

        promised.take().complete(Response.text(OK, "0"));
        for (int i = 0; i <= 500; i++) {
            assertThat(client.read().body()).isEqualTo(Integer.toString(i));
        }
    }

    @Test
    void aRouteMayTakeLargerBodiesAndOneOfThemIsAllThatQueuesBehindALateAnswer() throws Exception {
        String head = "POST /things/roomy HTTP/1.1\r\nContent-Length: ";
        assertRefused(head + (ROOMY_BYTES + 1) + "\r\n\r\n", 413);
        assertThat(connect().get("/things/roomy").headers()).containsEntry("allow", "POST");

        RawClient client = connect()
                .send(request("/later") + head + ROOMY_BYTES + "\r\n\r\n" + "x".repeat(ROOMY_BYTES)
                        + request("/count"));
        await(() -> handled.get() > 0);
        assertThat(connect().get("/count").body()).isEqualTo("2");
        promised.take().complete(Response.text(OK, "0"));
        assertThat(List.of(client.read(), client.read(), client.read()))
                .extracting(Reply::body)
                .containsExactly("0", "1", "3");
    }

    @Test
    void aClientThatDoesNotReadIsNotServedUntilItDoes() throws Exception {
        RawClient client = connect().send(request("/large").repeat(64));
        await(() -> handled.get() > 0);
        assertThat(connect().get("/healthz").status()).isEqualTo(200);
        assertThat(handled).hasValueLessThan(64);
        for (int i = 0; i < 64; i++) {
            assertThat(client.read().body()).hasSize(1 << 20);
        }
    }

    @Test
    void aClientThatNeverReadsIsDropped() throws Exception {
        start(new Caps(100, 10, 10, SHORT, LONG));
        connect().send(request("/large").repeat(64));
        await(() -> handled.get() > 0);
        await(() -> registry.get("headgate.http.connections").gauge().value() == 0);
        assertThat(handled).hasValueLessThan(64);
    }

    @Test
    void continueIsSentInItsTurnBeforeTheBody() throws Exception {
        RawClient client = connect()
                .send(request("/later") + "POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
        promised.take().complete(Response.text(OK, "first"));
        assertThat(client.read().body()).isEqualTo("first");
        assertThat(client.read().status()).isEqualTo(100);
        assertThat(client.send("hi").read().body()).isEqualTo("hi");
    }

    @Test
    void chunkedBodiesAreJoined() throws IOException {
        assertThat(connect().send(chunked("ab", "cd")).read().body()).isEqualTo("abcd");
    }

    @Test
    void aBodyAtTheCapPassesAndALargerOneIsRefusedHoweverItIsSent() throws IOException {
        String atCap = "x".repeat(Caps.DEFAULT.maxBodyBytes());
        assertThat(connect().send(post(atCap)).read().body()).isEqualTo(atCap);
        assertRefused(post(atCap + "x"), 413);
        assertRefused(post(atCap.repeat(20)), 413);
        assertRefused(chunked(atCap, "x"), 413);
        assertRefused("POST /echo HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999999999\r\n\r\n", 413);
    }

    @Test
    void oversizedAndMalformedHeadsAreRefused() throws IOException {
        assertRefused(request("/" + "x".repeat(Caps.MAX_REQUEST_LINE_BYTES)), 414);
        assertRefused("GET /count HTTP/1.1\r\nA: " + "x".repeat(Caps.MAX_HEADER_BYTES) + "\r\n\r\n", 431);
        assertRefused("hello there\r\n\r\n", 400);
        assertRefused("POST /echo HTTP/1.1\r\nContent-Length: many\r\n\r\n", 400);
        assertRefused("POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", 400);
    }

    @Test
    void unknownPathsAndMethodsAreProblemsThatKeepTheConnection() throws IOException {
        RawClient client = connect();
        Reply missing = client.get("/nothing");
        assertProblem(missing, 404);
        assertThat(missing.body()).contains("/healthz");
        Reply wrongMethod = client.get("/echo");
        assertProblem(wrongMethod, 405);
        assertThat(wrongMethod.headers()).containsEntry("allow", "POST");
    }

    @Test
    void aHandlerThatFailsNowOrLaterGivesA500WithoutItsCause() throws Exception {
        RawClient client = connect().send(request("/broken") + request("/later"));
        promised.take().completeExceptionally(new IllegalStateException("private"));
        for (Reply reply : List.of(client.read(), client.read())) {
            assertProblem(reply, 500);
            assertThat(reply.body()).doesNotContain("private");
        }
    }

    @Test
    void aClientThatLeavesBeforeItsLateAnswerDisturbsNoOther() throws Exception {
        connect().send(request("/later")).close();
        CompletableFuture<Response> answer = promised.take();
        await(() -> registry.get("headgate.http.connections").gauge().value() == 0);
        answer.complete(MEGABYTE);
        assertThat(connect().get("/count").body()).isEqualTo("1");
    }

    @Test
    void headGetsNoBody() throws IOException {
        RawClient client = connect().send("HEAD /healthz HTTP/1.1\r\n\r\n");
        assertThat(client.readHead().headers()).containsEntry("content-length", "3");
        assertThat(client.get("/count").body()).isEqualTo("1");
    }

    @Test
    void connectionCloseWaitsForALateAnswerAndIgnoresWhatFollows() throws Exception {
        RawClient client = connect().send("GET /later HTTP/1.1\r\nConnection: close\r\n\r\n" + request("/count"));
        promised.take().complete(Response.text(OK, "last"));
        assertThat(client.read().body()).isEqualTo("last");
        assertThat(client.isClosedByServer()).isTrue();
        assertThat(handled).hasValue(0);
    }

    @Test
    void anOldClientIsKeptOnlyIfItAsks() throws IOException {
        RawClient client = connect().send("GET /count HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
        assertThat(client.read().headers()).containsEntry("connection", "keep-alive");
        assertThat(client.send("GET /count HTTP/1.0\r\n\r\n").read().body()).isEqualTo("2");
        assertThat(client.isClosedByServer()).isTrue();
    }

    @Test
    void connectionsPastTheCapAreRefusedUntilOneCloses() throws Exception {
        start(new Caps(100, 1, 10, LONG, LONG));
        try (RawClient first = connect()) {
            assertThat(first.get("/count").status()).isEqualTo(200);
            assertRefused(request("/count"), 503);
        }
        await(() -> registry.get("headgate.http.connections").gauge().value() == 0);
        assertThat(connect().get("/count").body()).isEqualTo("2");
    }

    @Test
    void aRequestThatNeverEndsTimesOut() throws IOException {
        start(new Caps(100, 10, 10, SHORT, LONG));
        assertRefused("GET /cou", 408);
        assertRefused("POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\nx", 408);
    }

    @Test
    void anIdleConnectionIsClosedButOneThatAwaitsAnAnswerIsNot() throws Exception {
        start(new Caps(100, 10, 10, SHORT, SHORT.multipliedBy(5)));
        RawClient waiting = connect().send(request("/later"));
        CompletableFuture<Response> answer = promised.take();
        assertThat(connect().isClosedByServer()).isTrue();
        answer.complete(Response.text(OK, "late"));
        assertThat(waiting.read().body()).isEqualTo("late");
    }

    @Test
    void readinessNeedsHealthToo() throws IOException {
        RawClient client = connect();
        assertThat(client.get("/healthz").status()).isEqualTo(200);
        assertThat(client.get("/readyz").status()).isEqualTo(503);
        ready.set(true);
        assertThat(client.get("/readyz").status()).isEqualTo(200);
        healthy.set(false);
        assertThat(client.get("/healthz").status()).isEqualTo(503);
        assertThat(client.get("/readyz").status()).isEqualTo(503);
    }

    @Test
    void aSlowScrapeStallsNothingElseAndFewMayQueueBehindIt() throws Exception {
        CompletableFuture<Integer> value = new CompletableFuture<>();
        Gauge.builder("slow", value::join).register(registry);
        int accepted = Operations.MAX_QUEUED_SCRAPES + 1;
        RawClient scraper = connect().send(request("/metrics").repeat(accepted) + request("/count"));
        await(() -> handled.get() == 1);
        assertProblem(connect().get("/metrics"), 503);
        value.complete(7);
        assertThat(scraper.read().body()).contains("slow 7.0", "headgate_http_connections");
    }

    @Test
    void aPortInUseOrAnAddressBeyondLoopbackStopsTheStart() {
        assertThatThrownBy(() -> HttpListener.on(Port.loopback(listener.address()), registry)
                        .start())
                .isInstanceOf(StartupException.class)
                .hasMessage("cannot listen on " + listener.address() + ": Address already in use");
        assertThatThrownBy(() -> Port.loopback(new Endpoint("0.0.0.0", 0)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("loopback");
    }

    @Test
    void aHeaderCannotHoldALineBreak() {
        assertThatThrownBy(() -> MEGABYTE.withHeader("a", "b\r\nc: d")).isInstanceOf(IllegalArgumentException.class);
    }

    private void start(Caps caps) {
        registry.clear();
        listener = HttpListener.on(Port.loopback(new Endpoint("127.0.0.1", 0)), registry)
                .takeAnyContentType()
                .caps(caps)
                .healthy(healthy::get)
                .ready(ready::get)
                .route(new Route(
                        POST, "/echo", call -> Response.text(OK, call.body().toString(UTF_8))))
                .route(new Route(POST, "/things/roomy", call -> Response.text(OK, "" + handled.incrementAndGet()))
                        .withMaxBodyBytes(ROOMY_BYTES))
                .route(new Route(GET, "/count", call -> Response.text(OK, "" + handled.incrementAndGet())))
                .route(new Route(
                        GET, "/things/{id}", call -> Response.text(OK, call.parameter("id") + " " + call.query())))
                .route(new Route(GET, "/large", call -> {
                    handled.incrementAndGet();
                    return MEGABYTE;
                }))
                .route(new Route(GET, "/later", call -> {
                    CompletableFuture<Response> response = new CompletableFuture<>();
                    promised.add(response);
                    return new Answer.Later(response);
                }))
                .route(new Route(GET, "/broken", call -> {
                    throw new IllegalStateException("private");
                }))
                .start();
        open.add(listener);
    }

    private RawClient connect() throws IOException {
        RawClient client = new RawClient(listener.address());
        open.add(client);
        return client;
    }

    private void assertRefused(String request, int status) throws IOException {
        try (RawClient client = connect()) {
            assertProblem(client.send(request).read(), status);
            assertThat(client.isClosedByServer()).isTrue();
        }
    }

    private static void assertProblem(Reply reply, int status) {
        assertThat(reply.status()).isEqualTo(status);
        assertThat(reply.headers()).containsEntry("content-type", "application/problem+json");
        assertThat(reply.body()).contains("\"status\":" + status);
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(Duration.ofMillis(10)).forever().until(condition);
    }

    private static String post(String body) {
        return "POST /echo HTTP/1.1\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    private static String chunked(String first, String second) {
        return "POST /echo HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n"
                .formatted(first.length(), first, second.length(), second);
    }
}
