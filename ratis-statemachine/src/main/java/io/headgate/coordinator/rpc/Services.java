package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.Term;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Credential;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterStatus;
import io.headgate.protocol.LeaseService;
import io.headgate.protocol.Rpc;
import io.headgate.serving.Transport;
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
import java.util.function.Function;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The lease and admin services, on both ports. The leader serves a call itself. A follower forwards one that came to
 * its own port, and refuses one that a peer has forwarded, so no call goes round in a circle.
 */
public final class Services implements AutoCloseable {
    /** Handlers wait for the ledger's lock, so they are kept off the network threads. */
    private static final int THREADS = 4;

    /** Finds agents that vanished without closing their connection. */
    private static final long KEEP_ALIVE_SECONDS = 30;

    private static final long MAX_IDLE_SECONDS = 60;
    private static final long STOP_SECONDS = 5;

    @FunctionalInterface
    private interface Handler {
        ServerCall.Listener<byte[]> serve(ServerCall<byte[], byte[]> call, Term term);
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

    public Services(RaftNode node, Map<String, Endpoint> peers, CallCaps caps, MeterRegistry registry) {
        this.node = node;
        this.caps = caps;
        streams = new Seats(caps.maxStreams(), "agent streams");
        adminCalls = new Seats(caps.maxAdminCalls(), "admin calls at once");
        forwarder = new Forwarder(node, peers, executor);
        Gauge.builder("headgate.coordinator.streams", streams, Seats::taken)
                .description("Agent streams that this node serves or forwards")
                .register(registry);
    }

    /** Opens the port for agents and operators, and returns its address. */
    public Endpoint listen(Endpoint address) {
        NettyServerBuilder builder = NettyServerBuilder.forAddress(address.loopbackAddress())
                .executor(executor)
                .maxInboundMessageSize(LeaseService.MAX_REQUEST_BYTES)
                .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
                .maxConnectionIdle(MAX_IDLE_SECONDS, TimeUnit.SECONDS);
        try {
            server = addTo(builder, forwarder::forward).build().start();
        } catch (IOException e) {
            throw Transport.cannotListen(address, e);
        }
        return new Endpoint(address.host(), server.getPort());
    }

    /** Adds the services to the Raft port, for calls that followers forward. */
    public GrpcServices.Customizer forPeers() {
        return (builder, types) -> addTo(builder, call -> Calls.refuse(call, Calls.NO_LEADER));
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
            Function<ServerCall<byte[], byte[]>, ServerCall.Listener<byte[]>> unlessLeading) {
        Map<String, ServerServiceDefinition.Builder> services = new HashMap<>();
        for (Method method : methods()) {
            MethodDescriptor<byte[], byte[]> descriptor = Calls.method(method.rpc());
            services.computeIfAbsent(descriptor.getServiceName(), ServerServiceDefinition::builder)
                    .addMethod(
                            descriptor,
                            (call, headers) -> method.seats().admit(call, () -> {
                                Term term = node.term();
                                if (term != null) {
                                    return method.handler().serve(call, term);
                                }
                                return method.rpc().equals(AdminService.CLUSTER_STATUS) && node.leader() == null
                                        ? ownStatus(call)
                                        : unlessLeading.apply(call);
                            }));
        }
        services.values().forEach(service -> builder.addService(service.build()));
        return builder;
    }

    private List<Method> methods() {
        List<Method> methods = new ArrayList<>();
        methods.add(new Method(
                LeaseService.HOLD_RPC, streams, (call, term) -> AgentStream.open(call, term, executor, caps)));
        AdminOperations.ALL.forEach(operation -> methods.add(admin(operation)));
        return methods;
    }

    private <Q, A> Method admin(AdminOperations.Operation<Q, A> operation) {
        return new Method(
                operation.rpc(),
                adminCalls,
                (call, term) -> new AdminCall<>(
                        call,
                        operation.rpc(),
                        request -> operation.run(node, term, new Credential.Trusted(), request),
                        executor,
                        caps));
    }

    /** An operator needs the cluster's status most when there is no leader to give it. */
    private ServerCall.Listener<byte[]> ownStatus(ServerCall<byte[], byte[]> call) {
        ClusterStatus status = new ClusterStatus(null, node.epoch(), node.members(), List.of());
        return new AdminCall<>(
                call,
                AdminService.CLUSTER_STATUS,
                nothing -> CompletableFuture.completedFuture(status),
                executor,
                caps);
    }
}
