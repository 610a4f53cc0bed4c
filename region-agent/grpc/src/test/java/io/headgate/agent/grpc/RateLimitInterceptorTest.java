package io.headgate.agent.grpc;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.scripted.Manual;
import io.headgate.agent.scripted.Policies;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs the manual's example in a gRPC server on a socket. */
@Timeout(90)
final class RateLimitInterceptorTest {
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
    private static final MethodDescriptor<InputStream, InputStream> SEARCH = method("Search");
    private static final MethodDescriptor<InputStream, InputStream> EXPORT = method("Export");
    private static final MethodDescriptor<InputStream, InputStream> BROKEN = method("ExportBadly");

    private record Ending(Status status, Metadata trailers) {}

    private record Started(ClientCall<?, ?> call, CompletableFuture<Ending> ending) {}

    private final BlockingQueue<ServerCall<?, ?>> exports = new LinkedBlockingQueue<>();
    private final ScriptedCoordinator coordinator = new ScriptedCoordinator()
            .lease(daily("credential", 2), 2)
            .lease(
                    Policies.atOnce("ip", 1).toBuilder()
                            .match(Map.of("route", List.of("/shop.Shop/Export*")))
                            .build(),
                    1);
    private Limiter limiter;
    private Server server;
    private ManagedChannel channel;

    @BeforeEach
    void start() throws Exception {
        limiter = Limiter.builder()
                .region("eu")
                .coordinators(List.of(coordinator.address()))
                .build();
        ServerServiceDefinition shop = ServerServiceDefinition.builder("shop.Shop")
                .addMethod(SEARCH, (call, headers) -> {
                    call.close(
                            Status.OK.withDescription(
                                    RateLimitInterceptor.DECISION.get().policyId()),
                            new Metadata());
                    return new ServerCall.Listener<>() {};
                })
                .addMethod(EXPORT, (call, headers) -> {
                    exports.add(call);
                    return new ServerCall.Listener<>() {};
                })
                .addMethod(BROKEN, (call, headers) -> {
                    throw new IllegalStateException("as asked");
                })
                .build();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(RateLimits.limited(shop, limiter))
                .build()
                .start();
        channel = NettyChannelBuilder.forAddress(server.getListenSockets().get(0))
                .usePlaintext()
                .build();
        await(limiter::isReady);
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.shutdownNow();
        limiter.close();
        coordinator.close();
    }

    @Test
    void theManualsExampleAdmitsAKeysBurstAndThenPushesBack() throws Exception {
        Manual.assertShows("java-integrations.md", RateLimits.class);
        assertThat(finished(SEARCH, "k").status().getDescription()).isEqualTo("credential");
        assertThat(finished(SEARCH, "k").status().isOk()).isTrue();
        Ending third = finished(SEARCH, "k");
        assertThat(third.status().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(Long.parseLong(third.trailers().get(PUSHBACK))).isBetween(86_000_000L, 87_000_000L);
        assertThat(finished(SEARCH, "another").status().isOk()).isTrue();
    }

    @Test
    void aBlockedCallIsToldNotToRetry() throws Exception {
        Policy block = Policy.of("banned", "credential", Action.BLOCK).toBuilder()
                .key(List.of("leaked"))
                .build();
        coordinator.tell(new Event.PoliciesSet(List.of(new PolicyVersion(block, 1))));
        await(() -> finished(SEARCH, "leaked").status().getCode() == Status.Code.PERMISSION_DENIED);
        assertThat(finished(SEARCH, "leaked").trailers().get(PUSHBACK)).isEqualTo("-1");
    }

    @Test
    void aHoldLastsUntilTheCallEndsOrIsCancelledOrCannotStart() throws Exception {
        Started first = start(EXPORT, "");
        ServerCall<?, ?> running = exports.take();
        assertThat(finished(EXPORT, "").status().getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        running.close(Status.OK, new Metadata());
        assertThat(first.ending().get().status().isOk()).isTrue();
        await(this::slotIsFree);

        Started second = start(EXPORT, "");
        exports.take();
        assertThat(slotIsFree()).isFalse();
        second.call().cancel("as asked", null);
        await(this::slotIsFree);

        assertThat(finished(BROKEN, "").status().getCode()).isEqualTo(Status.Code.UNKNOWN);
        assertThat(slotIsFree()).isTrue();
    }

    private boolean slotIsFree() {
        Decision check = new Decision();
        limiter.tryAcquire(
                new Request()
                        .route("/shop.Shop/Export")
                        .ip(InetAddress.getLoopbackAddress().getHostAddress())
                        .cost(0),
                check);
        return check.remaining() == 1;
    }

    private Ending finished(MethodDescriptor<InputStream, InputStream> method, String key) throws Exception {
        return start(method, key).ending().get();
    }

    private Started start(MethodDescriptor<InputStream, InputStream> method, String key) {
        CompletableFuture<Ending> ending = new CompletableFuture<>();
        Metadata headers = new Metadata();
        headers.put(Metadata.Key.of("x-api-key", Metadata.ASCII_STRING_MARSHALLER), key);
        ClientCall<InputStream, InputStream> call = channel.newCall(method, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        ending.complete(new Ending(status, trailers));
                    }
                },
                headers);
        return new Started(call, ending);
    }

    private static MethodDescriptor<InputStream, InputStream> method(String name) {
        MethodDescriptor.Marshaller<InputStream> bytes = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(InputStream value) {
                return value;
            }

            @Override
            public InputStream parse(InputStream stream) {
                return stream;
            }
        };
        return MethodDescriptor.newBuilder(bytes, bytes)
                .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                .setFullMethodName("shop.Shop/" + name)
                .build();
    }
}
