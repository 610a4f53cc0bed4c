package io.headgate.agent.server.envoy;

import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyServerBuilder;
import io.headgate.agent.Limiter;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Credential;
import io.headgate.serving.Caps;
import io.headgate.serving.Port;
import io.headgate.serving.Transport;
import io.headgate.tls.Tls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The agent's gRPC port: Envoy's rate limit service, and health checks. Calls are answered on its event loops. */
public final class GrpcListener implements AutoCloseable {
    static final int MAX_MESSAGE_BYTES = 256 * 1024;
    static final int MAX_CALLS_PER_CONNECTION = 1_024;

    /** Calls whose message has yet to arrive whole. Health checks have their own places, since anyone may make one. */
    static final int MAX_UNREAD_CALLS = 2_048;

    static final int MAX_UNREAD_HEALTH_CHECKS = 256;

    private static final Duration CHORES_EVERY = Duration.ofMillis(500);
    private static final Duration LEAST_PING_INTERVAL = Duration.ofSeconds(1);
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);
    private static final String NEEDED = "this needs a token or a client certificate with the role caller";

    private final EventLoopGroup loops;
    private final HealthService health;
    private final Server server;
    private final Endpoint address;

    /**
     * Returns once it is listening.
     *
     * @param limiter gives null until the agent has started
     * @param callers on a secured port, what the HTTP front would answer to a credential: OK if it may pass
     * @throws StartupException if it cannot listen
     */
    public static GrpcListener start(
            Port port,
            Supplier<@Nullable Limiter> limiter,
            Function<Credential, HttpResponseStatus> callers,
            MeterRegistry registry) {
        GrpcWarmUp.runOnce();
        return new GrpcListener(port, limiter, callers, registry, Caps.DEFAULT);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The chores end with the event loops.
    GrpcListener(
            Port port,
            Supplier<@Nullable Limiter> limiter,
            Function<Credential, HttpResponseStatus> callers,
            MeterRegistry registry,
            Caps caps) {
        InetSocketAddress socket = port.address().socketAddress();
        GrpcConnections connections = new GrpcConnections(port, caps.maxConnections());
        OneMessageCalls asks = new OneMessageCalls(MAX_UNREAD_CALLS);
        OneMessageCalls probes = new OneMessageCalls(MAX_UNREAD_HEALTH_CHECKS);
        loops = Transport.eventLoops("headgate-grpc", Runtime.getRuntime().availableProcessors());
        health = new HealthService(
                () -> Optional.ofNullable(limiter.get())
                        .filter(Limiter::isReady)
                        .isPresent(),
                probes);
        NettyServerBuilder builder = NettyServerBuilder.forAddress(socket)
                .bossEventLoopGroup(loops)
                .workerEventLoopGroup(loops)
                .channelFactory(connections::newServerChannel)
                .addTransportFilter(connections)
                .directExecutor()
                .handshakeTimeout(caps.requestTimeout().toNanos(), TimeUnit.NANOSECONDS)
                .maxConnectionIdle(caps.idleTimeout().toNanos(), TimeUnit.NANOSECONDS)
                // By default gRPC hangs up on a client that pings as often as Envoy is usually set to.
                .permitKeepAliveTime(LEAST_PING_INTERVAL.toNanos(), TimeUnit.NANOSECONDS)
                .permitKeepAliveWithoutCalls(true)
                .maxInboundMessageSize(MAX_MESSAGE_BYTES)
                .maxInboundMetadataSize(Caps.MAX_HEADER_BYTES)
                .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
                .addService(health.definition())
                .addService(new RateLimitService(limiter, asks, loops, registry)
                        .definition((call, headers) -> port.tls() == null
                                ? Status.OK
                                : access(callers.apply(connections.credential(call, headers)))));
        try {
            server = secured(builder, port.tls()).build().start();
        } catch (IOException e) {
            Transport.stop(loops);
            throw Transport.cannotListen(port.address(), e);
        }
        address = new Endpoint(port.address().host(), server.getPort());
        Runnable chores = () -> {
            asks.endSilent(caps.requestTimeout());
            probes.endSilent(caps.requestTimeout());
            connections.closeUntrusted();
            health.update();
        };
        loops.scheduleWithFixedDelay(chores, CHORES_EVERY.toNanos(), CHORES_EVERY.toNanos(), TimeUnit.NANOSECONDS);
        Gauge.builder("headgate.grpc.connections", connections, GrpcConnections::count)
                .description("Open gRPC connections")
                .register(registry);
    }

    /** The address in use, with the real port if zero was asked for. */
    public Endpoint address() {
        return address;
    }

    /** Tells the clients to go elsewhere, and waits briefly for the calls under way. */
    @Override
    public void close() {
        health.stop();
        try {
            server.shutdown().awaitTermination(DRAIN_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        server.shutdownNow();
        Transport.stop(loops);
    }

    private static NettyServerBuilder secured(NettyServerBuilder builder, @Nullable Tls tls) throws IOException {
        if (tls == null) {
            return builder;
        }
        SslContextBuilder context = SslContextBuilder.forServer(tls.keyManager())
                .clientAuth(ClientAuth.OPTIONAL)
                .trustManager(tls.trustManager(Tls.Trust.ANY_CLIENT));
        return builder.sslContext(
                GrpcSslContexts.configure(context, SslProvider.JDK).build());
    }

    private static Status access(HttpResponseStatus verdict) {
        return switch (verdict.code()) {
            case 200 -> Status.OK;
            case 401 -> Status.UNAUTHENTICATED.withDescription(NEEDED);
            case 403 -> Status.PERMISSION_DENIED.withDescription(NEEDED);
            default -> Status.UNAVAILABLE;
        };
    }
}
