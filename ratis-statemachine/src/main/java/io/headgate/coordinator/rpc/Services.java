package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.RawMethod;
import io.headgate.coordinator.raft.Term;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Role;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterStatus;
import io.headgate.protocol.LeaseService;
import io.headgate.protocol.Rpc;
import io.headgate.serving.Port;
import io.headgate.serving.Transport;
import io.headgate.tls.Tls;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcSslContexts;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.ClientAuth;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslContextBuilder;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.jspecify.annotations.Nullable;

/**
 * The lease and admin services, on both ports. The leader serves a call itself. A follower forwards one that came to
 * its own port, and refuses one that a peer has forwarded, so no call goes round in a circle.
 */
public final class Services implements AdminGateway, AutoCloseable {
    /** Handlers wait for the ledger's lock, so they are kept off the network threads. */
    private static final int THREADS = 4;

    /** Finds agents that vanished without closing their connection. */
    private static final long KEEP_ALIVE_SECONDS = 30;

    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** A proxy may carry many agents on one connection. */
    private static final int MAX_CALLS_PER_CONNECTION = 1_024;

    private static final long MAX_IDLE_SECONDS = 60;
    private static final long STOP_SECONDS = 5;

    @FunctionalInterface
    private interface Handler {
        ServerCall.Listener<byte[]> serve(ServerCall<byte[], byte[]> call, Term term, Credential credential);
    }

    @FunctionalInterface
    private interface Elsewhere {
        ServerCall.Listener<byte[]> serve(ServerCall<byte[], byte[]> call, Credential credential);
    }

    private record Method(Rpc<?, ?> rpc, Seats seats, Handler handler) {}

    private final RaftNode node;
    private final CallCaps caps;
    private final Seats streams;
    private final Seats adminCalls;
    private final Forwarder forwarder;

    // A call has at most a few tasks waiting, so the seats bound the queue.
    private final ExecutorService executor = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("headgate-calls", true),
            new ThreadPoolExecutor.DiscardPolicy());

    private @Nullable Server server;

    public Services(RaftNode node, CallCaps caps, MeterRegistry registry) {
        this.node = node;
        this.caps = caps;
        streams = new Seats(caps.maxStreams(), "agent streams");
        adminCalls = new Seats(caps.maxAdminCalls(), "admin calls at once");
        forwarder = new Forwarder(node, executor);
        Gauge.builder("headgate.coordinator.streams", streams, Seats::taken)
                .description("Agent streams that this node serves or forwards")
                .register(registry);
    }

    /** Opens the port for agents and operators, and returns its address. */
    public Endpoint listen(Doorway door) {
        Port port = door.port();
        Endpoint address = port.address();
        NettyServerBuilder builder = door.guard(NettyServerBuilder.forAddress(address.socketAddress()))
                .executor(executor)
                .maxInboundMessageSize(LeaseService.MAX_REQUEST_BYTES)
                .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
                .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                .maxConnectionIdle(MAX_IDLE_SECONDS, TimeUnit.SECONDS);
        addTo(
                builder,
                (call, headers) -> port.credential(headers.get(AUTHORIZATION), door.peerOf(call.getAttributes())),
                forwarder::forward);
        try {
            Tls tls = port.tls();
            if (tls != null) {
                builder.sslContext(
                        GrpcSslContexts.configure(SslContextBuilder.forServer(tls.keyManager()), SslProvider.JDK)
                                .trustManager(tls.trustManager(Tls.Trust.ANY_CLIENT))
                                .clientAuth(ClientAuth.OPTIONAL)
                                .build());
            }
            server = builder.build().start();
        } catch (IOException e) {
            throw Transport.cannotListen(address, e);
        }
        return new Endpoint(address.host(), server.getPort());
    }

    /** Adds the services to the Raft port, for calls that followers forward. */
    public GrpcServices.Customizer forPeers(Doorway door) {
        return (builder, types) -> addTo(
                door.guard(builder)
                        .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                        .permitKeepAliveTime(Forwarder.PING_EVERY_SECONDS / 2, TimeUnit.SECONDS),
                (call, headers) -> Vouching.credentialIn(headers),
                (call, credential) -> Calls.refuse(call, Calls.NO_LEADER));
    }

    @Override
    public <Q, A> CompletableFuture<A> call(Rpc<Q, A> rpc, Credential credential, Q request) {
        return adminCalls.run(() -> {
            Term term = node.term();
            if (term != null) {
                return AdminOperations.of(rpc).run(node, term, credential, request);
            }
            CompletableFuture<byte[]> reply = answersAlone(rpc)
                    ? ownStatus(credential).thenApply(AdminService.CLUSTER_STATUS.reply()::encode)
                    : forwarder.ask(rpc, credential, rpc.request().encode(request));
            return reply.thenApply(rpc.reply()::decode);
        });
    }

    /** Lets go of the calls that were forwarded to a leader that this node no longer follows. */
    public void followLeader() {
        forwarder.refresh();
    }

    @Override
    public void close() {
        forwarder.close();
        try {
            if (server != null) {
                server.shutdownNow().awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        executor.shutdown();
    }

    private NettyServerBuilder addTo(
            NettyServerBuilder builder,
            BiFunction<ServerCall<byte[], byte[]>, Metadata, Credential> credentials,
            Elsewhere unlessLeading) {
        Map<String, ServerServiceDefinition.Builder> services = new HashMap<>();
        for (Method method : methods()) {
            MethodDescriptor<byte[], byte[]> descriptor = RawMethod.of(method.rpc());
            services.computeIfAbsent(descriptor.getServiceName(), ServerServiceDefinition::builder)
                    .addMethod(
                            descriptor,
                            (call, headers) -> start(method, call, credentials.apply(call, headers), unlessLeading));
        }
        services.values().forEach(service -> builder.addService(service.build()));
        return builder;
    }

    private ServerCall.Listener<byte[]> start(
            Method method, ServerCall<byte[], byte[]> call, Credential credential, Elsewhere unlessLeading) {
        Term term = node.term();
        // Before it has a seat, which a stranger could hold by sending nothing. Only the leader knows every token.
        boolean stranger = term != null
                ? term.identify(credential).isEmpty()
                : credential instanceof Credential.Missing
                        || (answersAlone(method.rpc())
                                && node.identifyLocally(credential).isEmpty());
        if (stranger) {
            return Calls.refuse(call, Calls.unauthenticated(credential));
        }
        return method.seats().admit(call, () -> {
            if (term != null) {
                return method.handler().serve(call, term, credential);
            }
            return answersAlone(method.rpc())
                    ? new AdminCall<>(
                            call, AdminService.CLUSTER_STATUS, nothing -> ownStatus(credential), executor, caps)
                    : unlessLeading.serve(call, credential);
        });
    }

    private List<Method> methods() {
        List<Method> methods = new ArrayList<>();
        methods.add(new Method(
                LeaseService.HOLD_RPC,
                streams,
                (call, term, credential) -> AgentStream.open(call, term, credential, executor, caps)));
        AdminOperations.ALL.forEach(operation -> methods.add(admin(operation)));
        return methods;
    }

    private <Q, A> Method admin(AdminOperations.Operation<Q, A> operation) {
        return new Method(
                operation.rpc(),
                adminCalls,
                (call, term, credential) -> new AdminCall<>(
                        call,
                        operation.rpc(),
                        request -> operation.run(node, term, credential, request),
                        executor,
                        caps));
    }

    /** An operator needs the cluster's status most when there is no leader to give it. */
    private boolean answersAlone(Rpc<?, ?> rpc) {
        return rpc.equals(AdminService.CLUSTER_STATUS)
                && node.leader() == null
                && !node.members().isEmpty();
    }

    private CompletableFuture<ClusterStatus> ownStatus(Credential credential) {
        Role role = node.identifyLocally(credential)
                .orElseThrow(() -> Calls.failure(Calls.unauthenticated(credential)))
                .role();
        if (role == Role.AGENT || role == Role.CALLER) {
            throw new AdminException(
                    AdminException.Kind.FORBIDDEN, "only an admin, viewer or owner may see the cluster");
        }
        return CompletableFuture.completedFuture(new ClusterStatus(null, node.epoch(), node.members(), List.of(), 0));
    }
}
