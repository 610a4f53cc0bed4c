package io.headgate.coordinator.http;

import io.headgate.coordinator.json.Json;
import io.headgate.coordinator.rpc.AdminGateway;
import io.headgate.model.access.Credential;
import io.headgate.policyfile.PolicyFileException;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.AdminService.Nothing;
import io.headgate.serving.Answer;
import io.headgate.serving.Call;
import io.headgate.serving.Problem;
import io.headgate.serving.Response;
import io.headgate.serving.Route;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves the {@link Endpoints}. Its own threads parse and render, so that neither holds an event loop or the ledger. */
public final class AdminApi implements AutoCloseable {
    public static final int MAX_BODY_BYTES = 4 << 20;

    private static final int MAX_REQUESTS = 64;
    private static final int THREADS = 2;
    /** A larger body is parsed only for someone whom the cluster knows. */
    private static final int MAX_STRANGERS_BODY_BYTES = 64 << 10;

    private final AdminGateway gateway;
    private final Semaphore seats = new Semaphore(MAX_REQUESTS);
    // The seats bound the queue.
    private final ExecutorService executor = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("headgate-admin-api", true),
            new ThreadPoolExecutor.DiscardPolicy());

    public AdminApi(AdminGateway gateway) {
        this.gateway = gateway;
    }

    public List<Route> routes() {
        return new Endpoints(gateway)
                .all().stream()
                        .map(endpoint -> new Route(endpoint.method(), endpoint.path(), call -> serve(endpoint, call)))
                        .toList();
    }

    @Override
    public void close() {
        executor.shutdown();
    }

    private Answer serve(Endpoints.Endpoint endpoint, Call call) {
        Arguments arguments = new Arguments(call, endpoint.path());
        if (!seats.tryAcquire()) {
            return problem(new AdminException(
                    Kind.UNAVAILABLE, "this coordinator takes at most " + MAX_REQUESTS + " admin requests at once"));
        }
        return new Answer.Later(CompletableFuture.completedFuture(arguments)
                .thenComposeAsync(this::screen, executor)
                .thenComposeAsync(
                        screened -> {
                            if (!endpoint.takesPolicies()) {
                                arguments.readBody();
                            }
                            arguments.allowOnly(endpoint.fields());
                            return endpoint.action().apply(arguments);
                        },
                        executor)
                .thenApplyAsync(AdminApi::render, executor)
                .exceptionally(AdminApi::problem)
                .whenComplete((response, failure) -> seats.release()));
    }

    private CompletableFuture<?> screen(Arguments arguments) {
        return arguments.credential instanceof Credential.Missing || arguments.bodyBytes() > MAX_STRANGERS_BODY_BYTES
                ? gateway.call(AdminService.GET_IDENTITY, arguments.credential, new Nothing())
                : CompletableFuture.completedFuture(arguments);
    }

    private static Response render(Endpoints.Reply reply) {
        Response.Head head =
                Response.Head.of(reply.status(), "application/json").with("cache-control", "no-store");
        for (String warning : reply.warnings()) {
            head = head.with("headgate-warning", warning);
        }
        return new Response(head, (Json.compact(reply.json().get()) + "\n").getBytes(StandardCharsets.UTF_8));
    }

    private static Response problem(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        String detail = String.valueOf(cause.getMessage());
        if (cause instanceof Arguments.BadField bad) {
            return Problem.of(HttpResponseStatus.BAD_REQUEST, detail, bad.field);
        } else if (cause instanceof PolicyFileException) {
            return Problem.of(HttpResponseStatus.BAD_REQUEST, detail);
        } else if (cause instanceof AdminException refusal) {
            return switch (refusal.kind()) {
                case INVALID -> Problem.of(HttpResponseStatus.BAD_REQUEST, detail);
                case UNAUTHENTICATED -> Problem.unauthorized(detail);
                case FORBIDDEN -> Problem.of(HttpResponseStatus.FORBIDDEN, detail);
                case NOT_FOUND -> Problem.of(HttpResponseStatus.NOT_FOUND, detail);
                case CONFLICT -> Problem.of(HttpResponseStatus.CONFLICT, detail);
                case UNAVAILABLE ->
                    Problem.of(HttpResponseStatus.SERVICE_UNAVAILABLE, detail).withHeader("retry-after", "1");
            };
        }
        throw new CompletionException(cause);
    }
}
