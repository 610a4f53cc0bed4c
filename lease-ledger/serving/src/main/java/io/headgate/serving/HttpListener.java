package io.headgate.serving;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.access.Credential;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 server for the given routes, {@code /healthz}, {@code /readyz} and {@code /metrics}. */
public final class HttpListener implements AutoCloseable {
    /** Connections past the cap that are kept just long enough to be told why. Any more are closed unanswered. */
    private static final int MAX_REFUSALS_IN_FLIGHT = 128;

    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(2);

    private final EventLoopGroup loops;
    private final LateAnswers late = new LateAnswers();
    private final BodyBudget budget = new BodyBudget();
    private final Operations operations = new Operations();
    private final AtomicInteger connections = new AtomicInteger();
    private final Endpoint address;
    private final String url;

    private HttpListener(Builder options) {
        InetSocketAddress socket = options.port.address().socketAddress();
        Doorway doorway = new Doorway(options.port, new Connection.Shared(router(options), options.caps, late, budget));
        loops = Transport.eventLoops("headgate-http", options.threads);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Transport.serverChannel())
                .childHandler(doorway)
                .bind(socket)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw Transport.cannotListen(options.port.address(), bound.cause());
        }
        address = new Endpoint(
                options.port.address().host(),
                ((InetSocketAddress) bound.channel().localAddress()).getPort());
        url = (options.port.tls() == null ? "http://" : "https://") + address;
        Gauge.builder("headgate.http.buffered", budget, BodyBudget::taken)
                .baseUnit("bytes")
                .description("Bodies that have not yet arrived whole")
                .register(options.registry);
        Gauge.builder("headgate.http.connections", connections, AtomicInteger::get)
                .description("Open HTTP connections")
                .register(options.registry);
    }

    public static Builder on(Port port, PrometheusMeterRegistry registry) {
        return new Builder(port, registry);
    }

    /** The address in use, with the real port if zero was asked for. */
    public Endpoint address() {
        return address;
    }

    /** The scheme and the address in use. */
    public String url() {
        return url;
    }

    /** Waits briefly for the responses that are still to come, and closes every connection. */
    @Override
    public void close() {
        late.awaitAll(DRAIN_TIMEOUT);
        Transport.stop(loops);
        operations.close();
    }

    private Router router(Builder options) {
        boolean asks = options.port.tls() != null;
        Gate pages = new WebPages(options.port, options.takesAnyContentType);
        List<Route> routes = new ArrayList<>();
        for (Route route : options.routes) {
            Responder responder = asks ? options.callers.before(route.responder()) : route.responder();
            routes.add(route.withResponder(pages.before(responder)));
        }
        routes.addAll(options.probes);
        routes.addAll(operations.routes(
                options.registry, options.healthy, options.ready, asks ? options.scrapers : credential -> true));
        return new Router(routes);
    }

    private final class Doorway extends ChannelInitializer<SocketChannel> {
        private final Port port;
        private final Connection.Shared shared;
        private final @Nullable Handshakes handshakes;

        Doorway(Port port, Connection.Shared shared) {
            this.port = port;
            this.shared = shared;
            this.handshakes = port.tls() == null
                    ? null
                    : new Handshakes(port.tls(), shared.caps().requestTimeout());
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Nothing is to be done about a close that fails.
        protected void initChannel(SocketChannel channel) {
            int maxConnections = shared.caps().maxConnections();
            int excess = connections.incrementAndGet() - maxConnections;
            channel.closeFuture().addListener(closed -> connections.decrementAndGet());
            Client client = new Client(port, channel.remoteAddress().getAddress());
            // Saying why over TLS would cost the handshake that the cap is there to save.
            if (handshakes == null
                    ? excess > MAX_REFUSALS_IN_FLIGHT
                    : excess > 0 || !handshakes.begin(channel, client)) {
                channel.close();
                return;
            }
            Connection connection = Connection.open(channel, client, shared);
            if (excess > 0) {
                connection.refuse(
                        HttpResponseStatus.SERVICE_UNAVAILABLE,
                        "this server takes at most " + maxConnections + " connections");
            }
        }
    }

    /** The options of a listener. The health and readiness checks run on an event loop, so they must not block. */
    public static final class Builder {
        private final Port port;
        private final PrometheusMeterRegistry registry;
        private final List<Route> routes = new ArrayList<>();
        private final List<Route> probes = new ArrayList<>();
        private BooleanSupplier healthy = () -> true;
        private BooleanSupplier ready = () -> true;
        private Caps caps = Caps.DEFAULT;
        private int threads = 1;
        private Gate callers = call -> call.credential() instanceof Credential.Missing
                ? Problem.unauthorized("this needs a token, or a client certificate with any role but coordinator")
                : null;
        private Predicate<Credential> scrapers = Credential.Certified.class::isInstance;
        private boolean takesAnyContentType;

        private Builder(Port port, PrometheusMeterRegistry registry) {
            this.port = port;
            this.registry = registry;
        }

        public Builder route(Route route) {
            routes.add(route);
            return this;
        }

        /** A route that, like {@code /healthz}, asks for no credentials. */
        public Builder probe(Route route) {
            probes.add(route);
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

        /** Who may use the routes, if the port asks for credentials. By default, the routes judge any that is shown. */
        public Builder callers(Gate callers) {
            this.callers = callers;
            return this;
        }

        /** Who may read the metrics, if the port asks for credentials. It may block. By default, a certificate. */
        public Builder scrapers(Predicate<Credential> scrapers) {
            this.scrapers = scrapers;
            return this;
        }

        /** Takes a POST as {@code curl -d} sends it, and leaves it to the Origin header to give a web page away. */
        public Builder takeAnyContentType() {
            this.takesAnyContentType = true;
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
         * @throws StartupException if the address cannot be bound
         */
        public HttpListener start() {
            return new HttpListener(this);
        }
    }
}
