package io.headgate.serving;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** An HTTP/1.1 server for the given routes, {@code /healthz}, {@code /readyz} and {@code /metrics}. */
public final class HttpListener implements AutoCloseable {
    /** Connections past the cap that are kept just long enough to be told why. Any more are closed unanswered. */
    private static final int MAX_REFUSALS_IN_FLIGHT = 128;

    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

    private final EventLoopGroup loops;
    private final LateAnswers late = new LateAnswers();
    private final Operations operations = new Operations();
    private final AtomicInteger connections = new AtomicInteger();
    private final Endpoint address;

    private HttpListener(Builder options) {
        InetSocketAddress socket = options.address.loopbackAddress();
        List<Route> routes = new ArrayList<>(options.routes);
        routes.addAll(operations.routes(options.registry, options.healthy, options.ready));
        loops = Transport.eventLoops("headgate-http", options.threads);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Transport.serverChannel())
                .childHandler(new Doorway(new Router(routes), options.caps))
                .bind(socket)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw Transport.cannotListen(options.address, bound.cause());
        }
        address = new Endpoint(
                options.address.host(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
        Gauge.builder("headgate.http.connections", connections, AtomicInteger::get)
                .description("Open HTTP connections")
                .register(options.registry);
    }

    public static Builder on(Endpoint address, PrometheusMeterRegistry registry) {
        return new Builder(address, registry);
    }

    /** The address in use, with the real port if zero was asked for. */
    public Endpoint address() {
        return address;
    }

    /** Waits briefly for the responses that are still to come, and closes every connection. */
    @Override
    public void close() {
        late.awaitAll(DRAIN_TIMEOUT);
        Transport.stop(loops);
        operations.close();
    }

    private final class Doorway extends ChannelInitializer<SocketChannel> {
        private final Router router;
        private final Caps caps;

        Doorway(Router router, Caps caps) {
            this.router = router;
            this.caps = caps;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing is to be done about a close that fails.
        protected void initChannel(SocketChannel channel) {
            int excess = connections.incrementAndGet() - caps.maxConnections();
            channel.closeFuture().addListener(closed -> connections.decrementAndGet());
            if (excess > MAX_REFUSALS_IN_FLIGHT) {
                channel.close();
                return;
            }
            Connection connection = Connection.open(channel, router, caps, late);
            if (excess > 0) {
                connection.refuse(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        "this server takes at most " + caps.maxConnections() + " connections");
            }
        }
    }

    /** The options of a listener. The health and readiness checks run on an event loop, so they must not block. */
    public static final class Builder {
        private final Endpoint address;
        private final PrometheusMeterRegistry registry;
        private final List<Route> routes = new ArrayList<>();
        private BooleanSupplier healthy = () -> true;
        private BooleanSupplier ready = () -> true;
        private Caps caps = Caps.DEFAULT;
        private int threads = 1;

        private Builder(Endpoint address, PrometheusMeterRegistry registry) {
            this.address = address;
            this.registry = registry;
        }

        public Builder route(Route route) {
            routes.add(route);
            return this;
        }

        /** False means that only a restart will help. An unhealthy server is not ready either. */
        public Builder healthy(BooleanSupplier healthy) {
            this.healthy = healthy;
            return this;
        }

        public Builder ready(BooleanSupplier ready) {
            this.ready = ready;
            return this;
        }

        public Builder caps(Caps caps) {
            this.caps = caps;
            return this;
        }

        /** The number of event loops; one by default. */
        public Builder threads(int threads) {
            this.threads = threads;
            return this;
        }

        /**
         * Binds and starts to serve.
         *
         * @throws StartupException if the address is in use or is not a loopback address
         */
        public HttpListener start() {
            return new HttpListener(this);
        }
    }
}
