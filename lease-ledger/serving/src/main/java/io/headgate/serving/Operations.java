package io.headgate.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.model.access.Credential;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The routes that every server has. Metrics are rendered on a thread of their own, since a gauge may be slow. */
final class Operations implements AutoCloseable {
    static final int MAX_QUEUED_SCRAPES = 16;

    private static final Response OK = Response.text(HttpResponseStatus.OK, "ok\n");
    private static final Response.Head METRICS =
            Response.Head.of(HttpResponseStatus.OK, "text/plain; version=0.0.4; charset=utf-8");

    private final ExecutorService scraper = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED_SCRAPES),
            new DefaultThreadFactory("headgate-metrics", true));

    List<Route> routes(
            PrometheusMeterRegistry registry,
            BooleanSupplier healthy,
            BooleanSupplier ready,
            Predicate<Credential> scrapers) {
        return List.of(
                probe("/healthz", healthy, "unhealthy\n"),
                probe("/readyz", () -> healthy.getAsBoolean() && ready.getAsBoolean(), "not ready\n"),
                new Route(HttpMethod.GET, "/metrics", call -> scrape(registry, scrapers, call.credential())));
    }

    private static Route probe(String path, BooleanSupplier passes, String otherwise) {
        Response failure = Response.text(HttpResponseStatus.SERVICE_UNAVAILABLE, otherwise);
        return new Route(HttpMethod.GET, path, call -> passes.getAsBoolean() ? OK : failure);
    }

    private Answer scrape(PrometheusMeterRegistry registry, Predicate<Credential> scrapers, Credential credential) {
        try {
            return new Answer.Later(CompletableFuture.supplyAsync(
                    () -> scrapers.test(credential)
                            ? new Response(METRICS, registry.scrape().getBytes(UTF_8))
                            : Problem.unauthorized(
                                    "metrics need a client certificate, or a token that this server knows; an agent knows only callers' tokens"),
                    scraper));
        } catch (RejectedExecutionException e) {
            return Problem.of(HttpResponseStatus.SERVICE_UNAVAILABLE, "too many scrapes are waiting");
        }
    }

    @Override
    public void close() {
        scraper.shutdownNow();
    }
}
