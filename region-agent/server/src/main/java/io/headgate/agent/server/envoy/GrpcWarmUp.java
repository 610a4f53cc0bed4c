package io.headgate.agent.server.envoy;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.headgate.agent.Descriptor;
import io.headgate.agent.PolicyMatcher;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitRequest;
import io.headgate.model.Endpoint;
import io.headgate.model.KeyDigest;
import io.headgate.model.StartupException;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorUnit;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.serving.Caps;
import io.headgate.serving.Port;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one call through a throwaway listener on loopback, which has no limiter behind it. Otherwise the first calls of a
 * process spend their deadlines on loading classes, and Envoy admits them.
 */
final class GrpcWarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(GrpcWarmUp.class);
    private static final long PATIENCE_SECONDS = 10;
    private static final AtomicBoolean BEGUN = new AtomicBoolean();

    private GrpcWarmUp() {}

    static void runOnce() {
        if (BEGUN.getAndSet(true)) {
            return;
        }
        RateLimitRequest.Builder call = RateLimitRequest.newBuilder().setDomain("warm-up");
        call.addDescriptorsBuilder().addEntriesBuilder().setKey("key").setValue("value");
        RateLimitMapping.status(new Descriptor.Status(false, new Descriptor.Quota(1, DescriptorUnit.SECOND, ""), 1, 1));
        Policy policy = Policy.of("p", "key", new Rate(1, Duration.ofSeconds(1)), 1);
        DescriptorNode node = new DescriptorNode(
                call.getDomain(), List.of(new DescriptorNode.Entry("key", "", false)), 0, "", List.of(), Set.of());
        new PolicyMatcher(
                        List.of(
                                policy,
                                policy.toBuilder()
                                        .scope(List.of())
                                        .descriptor(node)
                                        .build()),
                        "r",
                        new KeyDigest(0, 0))
                .match(RateLimitMapping.request(call.build()));
        Port port = Port.loopback(new Endpoint("127.0.0.1", 0));
        try (GrpcListener listener = new GrpcListener(
                port, () -> null, credential -> HttpResponseStatus.OK, new SimpleMeterRegistry(), Caps.DEFAULT)) {
            ManagedChannel channel = NettyChannelBuilder.forAddress(
                            listener.address().socketAddress())
                    .usePlaintext()
                    .build();
            try {
                CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(PATIENCE_SECONDS, TimeUnit.SECONDS);
                ClientCalls.blockingUnaryCall(
                        channel, RateLimitService.METHOD, options, call.build().toByteArray());
            } finally {
                channel.shutdownNow();
            }
        } catch (StartupException | StatusRuntimeException e) {
            LOG.warn("The gRPC port could not be warmed up, so its first calls may be slow: {}", e.getMessage());
        }
    }
}
