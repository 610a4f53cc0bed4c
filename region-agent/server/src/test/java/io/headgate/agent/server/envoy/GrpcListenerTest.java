package io.headgate.agent.server.envoy;

import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthRequest;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthResponse;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthResponse.Serving;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitRequest;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitResponse;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitResponse.Code;
import io.headgate.model.Endpoint;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.serving.Caps;
import io.headgate.serving.Port;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GrpcListenerTest {
    private static final MethodDescriptor<byte[], byte[]> CHECK =
            OneMessageCalls.method("grpc.health.v1.Health", "Check", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> WATCH =
            OneMessageCalls.method("grpc.health.v1.Health", "Watch", MethodType.SERVER_STREAMING);

    private final ScriptedCoordinator coordinator = new ScriptedCoordinator();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private volatile Limiter limiter;
    private GrpcListener listener;
    private ManagedChannel channel;

    @AfterEach
    void stop() {
        channel.shutdownNow();
        listener.close();
        if (limiter != null) {
            limiter.close();
        }
        coordinator.close();
    }

    @Test
    void anAgentWithNoPoliciesRefusesAndSaysThatItIsNotServing() throws Exception {
        listen(Caps.DEFAULT);
        Iterator<byte[]> watch =
                ClientCalls.blockingServerStreamingCall(channel, WATCH, CallOptions.DEFAULT, new byte[0]);

        assertThat(HealthResponse.parseFrom(watch.next()).getStatus()).isEqualTo(Serving.NOT_SERVING);
        assertThat(ask(call("acme"), CallOptions.DEFAULT).getStatusesList())
                .map(RateLimitResponse.Status::getCode)
                .containsExactly(Code.OVER_LIMIT);

        join(1);
        assertThat(HealthResponse.parseFrom(watch.next()).getStatus()).isEqualTo(Serving.SERVING);
        assertThat(health("ratelimit")).isEqualTo(Serving.SERVING);
        assertThat(failureOf(
                        CHECK,
                        HealthRequest.newBuilder().setService("other").build().toByteArray()))
                .isEqualTo(Status.Code.NOT_FOUND);

        listener.close();
        assertThat(HealthResponse.parseFrom(watch.next()).getStatus()).isEqualTo(Serving.NOT_SERVING);
    }

    @Test
    void aCallWaitsForALeaseButIsRefusedBeforeItsDeadline() throws Exception {
        listen(Caps.DEFAULT);
        join(0);
        Future<byte[]> served = ClientCalls.futureUnaryCall(
                channel.newCall(RateLimitService.METHOD, CallOptions.DEFAULT),
                call("acme").toByteArray());
        coordinator.awaitDemand();
        coordinator.grant("p", "acme", 1);
        assertThat(RateLimitResponse.parseFrom(served.get()).getOverallCode()).isEqualTo(Code.OK);

        // The policy would wait a minute. On a loaded machine, an answer that was sent in time may be read too late.
        await(() -> {
            try {
                return ask(call("other"), CallOptions.DEFAULT.withDeadlineAfter(600, TimeUnit.MILLISECONDS))
                                .getOverallCode()
                        == Code.OVER_LIMIT;
            } catch (StatusRuntimeException late) {
                return false;
            }
        });
    }

    @Test
    void aValueThatIsNotUtf8IsLimitedLikeAnyOther() throws Exception {
        listen(Caps.DEFAULT);
        join(5);
        RateLimitRequest.Builder call = call("").toBuilder();
        call.getDescriptorsBuilder(0).getEntriesBuilder(0).setValueBytes(ByteString.copyFrom(new byte[] {(byte) 0xff}));

        assertThat(ask(call.build(), CallOptions.DEFAULT).getStatuses(0).getLimitRemaining())
                .isEqualTo(4);
    }

    @Test
    void aBadCallIsAnErrorThatIsCountedAndSpendsNothing() throws Exception {
        listen(Caps.DEFAULT);
        join(5);
        RateLimitRequest good = call("acme");
        RateLimitRequest.Builder noUnit = good.toBuilder();
        noUnit.addDescriptorsBuilder().getLimitBuilder().setRequestsPerUnit(1);
        List<byte[]> bad = List.of(
                new byte[] {(byte) 0xff},
                good.toBuilder().clearDomain().build().toByteArray(),
                good.toBuilder().clearDescriptors().build().toByteArray(),
                good.toBuilder()
                        .addAllDescriptors(Collections.nCopies(Request.MAX_DESCRIPTORS, good.getDescriptors(0)))
                        .build()
                        .toByteArray(),
                noUnit.build().toByteArray());

        assertThat(bad)
                .map(message -> failureOf(RateLimitService.METHOD, message))
                .containsOnly(Status.Code.INVALID_ARGUMENT);
        assertThat(failureOf(
                        RateLimitService.METHOD,
                        call("x".repeat(GrpcListener.MAX_MESSAGE_BYTES)).toByteArray()))
                .isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(registry.counter("headgate.grpc.calls", "result", "invalid").count())
                .isEqualTo(bad.size());
        assertThat(ask(good, CallOptions.DEFAULT).getStatuses(0).getLimitRemaining())
                .isEqualTo(4);
    }

    @Test
    void callsThatSendNothingAreCappedAndEnded() throws Exception {
        listen(new Caps(0, 10, 0, Duration.ofSeconds(2), Duration.ofMinutes(1)));
        Queue<Status.Code> endings = new ConcurrentLinkedQueue<>();
        int calls = GrpcListener.MAX_UNREAD_HEALTH_CHECKS + 1;
        for (int i = 0; i < calls; i++) {
            // A unary call would hold back its headers until it had a message.
            channel.newCall(CHECK.toBuilder().setType(MethodType.BIDI_STREAMING).build(), CallOptions.DEFAULT)
                    .start(
                            new ClientCall.Listener<>() {
                                @Override
                                public void onClose(Status status, Metadata trailers) {
                                    endings.add(status.getCode());
                                }
                            },
                            new Metadata());
        }

        await(() -> endings.size() == calls);
        assertThat(endings).containsOnly(Status.Code.RESOURCE_EXHAUSTED, Status.Code.DEADLINE_EXCEEDED);
        assertThat(health("")).isEqualTo(Serving.NOT_SERVING);
    }

    @Test
    void aConnectionPastTheCapIsClosedUntilThereIsRoom() throws Exception {
        listen(new Caps(0, 1, 0, Duration.ofMinutes(1), Duration.ofMinutes(1)));
        health("");

        assertThat(firstByteOfANewConnection()).isEqualTo(-1);
        channel.shutdownNow();
        await(() -> firstByteOfANewConnection() >= 0);
    }

    private int firstByteOfANewConnection() throws IOException {
        try (Socket socket =
                new Socket(listener.address().host(), listener.address().port())) {
            return socket.getInputStream().read();
        }
    }

    private void listen(Caps caps) {
        listener = new GrpcListener(
                Port.loopback(new Endpoint("127.0.0.1", 0)),
                () -> limiter,
                credential -> HttpResponseStatus.OK,
                registry,
                caps);
        channel = NettyChannelBuilder.forAddress(listener.address().socketAddress())
                .usePlaintext()
                .build();
    }

    private void join(long standingTokens) throws InterruptedException {
        coordinator.lease(
                Policy.of("p", "tenant", new Rate(1, Duration.ofDays(1)), 5).toBuilder()
                        .maxWait(Policy.LONGEST_MAX_WAIT)
                        .build(),
                standingTokens);
        limiter = Limiter.builder()
                .region("eu")
                .coordinators(List.of(coordinator.address()))
                .build();
        assertThat(limiter.awaitReady(Duration.ofSeconds(60))).isTrue();
    }

    private static RateLimitRequest call(String tenant) {
        RateLimitRequest.Builder call = RateLimitRequest.newBuilder().setDomain("edge");
        call.addDescriptorsBuilder().addEntriesBuilder().setKey("tenant").setValue(tenant);
        return call.build();
    }

    private RateLimitResponse ask(RateLimitRequest call, CallOptions options) throws IOException {
        return RateLimitResponse.parseFrom(
                ClientCalls.blockingUnaryCall(channel, RateLimitService.METHOD, options, call.toByteArray()));
    }

    private Serving health(String service) throws IOException {
        byte[] request = HealthRequest.newBuilder().setService(service).build().toByteArray();
        return HealthResponse.parseFrom(ClientCalls.blockingUnaryCall(channel, CHECK, CallOptions.DEFAULT, request))
                .getStatus();
    }

    private Status.Code failureOf(MethodDescriptor<byte[], byte[]> method, byte[] message) {
        return Status.fromThrowable(catchThrowable(
                        () -> ClientCalls.blockingUnaryCall(channel, method, CallOptions.DEFAULT, message)))
                .getCode();
    }
}
