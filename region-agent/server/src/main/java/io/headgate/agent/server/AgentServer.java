package io.headgate.agent.server;

import io.headgate.agent.Limiter;
import io.headgate.agent.server.envoy.EnvoyRoutes;
import io.headgate.agent.server.envoy.GrpcListener;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.serving.Expiry;
import io.headgate.serving.HttpListener;
import io.headgate.serving.Port;
import io.headgate.serving.Route;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpMethod;
import org.jspecify.annotations.Nullable;

/** One agent: a limiter, and the listeners in front of it. */
public final class AgentServer implements AutoCloseable {
    private final HttpListener listener;
    private final @Nullable GrpcListener grpc;
    private final Limiter limiter;

    private AgentServer(HttpListener listener, @Nullable GrpcListener grpc, Limiter limiter) {
        this.grpc = grpc;
        this.listener = listener;
        this.limiter = limiter;
    }

    /**
     * Returns once it is listening; it is ready later, when a coordinator has answered.
     *
     * @throws StartupException if it cannot listen
     * @throws IllegalArgumentException if a setting is out of range
     */
    public static AgentServer start(AgentServerConfig config) {
        return start(config, null);
    }

    /** As {@link #start(AgentServerConfig)}, with Envoy's rate limit service on the gRPC port if there is one. */
    public static AgentServer start(AgentServerConfig config, @Nullable Port grpcPort) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        AgentServerConfig.Security security = config.security();
        Port port = Port.of(config.http(), security.tls(), security.trustsHttp(), "--trust-http-network");
        Expiry.report(security.tls(), registry);
        Limiter.Builder options = Limiter.builder()
                .region(config.region())
                .coordinators(config.coordinators())
                .maxTrackedKeys(config.maxTrackedKeys())
                .maxPolicyAge(config.maxPolicyAge())
                .tls(security.tls())
                .token(security.token())
                .meterRegistry(registry);
        // Listen first: an agent whose port is taken must not have joined the cluster and moved leases.
        Starting starting = new Starting();
        DecisionIds ids = new DecisionIds();
        Explanations explanations = new Explanations(() -> starting.limiter, ids);
        SettlementRoutes settlements = new SettlementRoutes(() -> starting.limiter, ids);
        Callers callers = new Callers(() -> starting.limiter);
        HttpListener listener = HttpListener.on(port, registry)
                .callers(callers)
                .scrapers(callers::mayScrape)
                .takeAnyContentType()
                .threads(Runtime.getRuntime().availableProcessors())
                .route(new Route(
                        HttpMethod.POST,
                        "/v1/decisions",
                        new DecisionRoute(
                                () -> starting.limiter, ids, config.options().headerStyle())))
                .route(new Route(
                        HttpMethod.GET, "/v1/decisions/{id}", call -> explanations.answer(call.parameter("id"))))
                .route(new Route(HttpMethod.POST, "/v1/decisions/batch", new BatchRoute(() -> starting.limiter, ids))
                        .withMaxBodyBytes(BatchRoute.MAX_BODY_BYTES))
                .route(new Route(
                                Route.ANY_METHOD,
                                "/v1/forward-auth",
                                new ForwardAuthRoute(() -> starting.limiter, ids, config.options()))
                        .asRelayed())
                .route(new Route(HttpMethod.POST, "/v1/decisions/{id}/settle", settlements::settle))
                .route(new Route(HttpMethod.POST, "/v1/decisions/{id}/release", settlements::release))
                .route(EnvoyRoutes.json(() -> starting.limiter))
                .probe(EnvoyRoutes.healthcheck(starting::isReady))
                .healthy(starting::isHealthy)
                .ready(starting::isReady)
                .start();
        GrpcListener grpc = null;
        try {
            grpc = grpcPort == null
                    ? null
                    : GrpcListener.start(grpcPort, () -> starting.limiter, callers::statusFor, registry);
            Limiter limiter = options.name(listener.address().toString()).build();
            starting.limiter = limiter;
            return new AgentServer(listener, grpc, limiter);
        } catch (RuntimeException e) {
            if (grpc != null) {
                grpc.close();
            }
            listener.close();
            throw e;
        }
    }

    public Endpoint httpAddress() {
        return listener.address();
    }

    public @Nullable Endpoint grpcAddress() {
        return grpc == null ? null : grpc.address();
    }

    public String httpUrl() {
        return listener.url();
    }

    public boolean isReady() {
        return limiter.isReady();
    }

    /** Envoy is sent elsewhere first. Then the limiter goes, so that the requests that wait get their refusals. */
    @Override
    public void close() {
        if (grpc != null) {
            grpc.close();
        }
        limiter.close();
        listener.close();
    }

    /** What the event loops see of the limiter, which is made a moment after they start. */
    private static final class Starting {
        volatile @Nullable Limiter limiter;

        boolean isHealthy() {
            Limiter made = limiter;
            return made == null || made.isHealthy();
        }

        boolean isReady() {
            Limiter made = limiter;
            return made != null && made.isReady();
        }
    }
}
