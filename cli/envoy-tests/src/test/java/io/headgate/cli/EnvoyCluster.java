package io.headgate.cli;

import static org.awaitility.Awaitility.await;

import com.google.protobuf.UInt64Value;
import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitRequest;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.envoyproxy.envoy.type.v3.RateLimitUnit;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.model.Endpoint;
import io.headgate.serving.Port;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** A real coordinator and agents, driven by the commands and by Envoy's published stubs. */
final class EnvoyCluster implements AutoCloseable {
    static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    /** One agent, and a client of its gRPC port. */
    record Front(AgentServer agent, ManagedChannel channel) implements AutoCloseable {
        RateLimitResponse ask(String domain, RateLimitDescriptor.Builder... descriptors) {
            return ask(request(domain, descriptors));
        }

        RateLimitResponse ask(RateLimitRequest request) {
            return RateLimitServiceGrpc.newBlockingStub(channel)
                    .withDeadlineAfter(60, TimeUnit.SECONDS)
                    .shouldRateLimit(request);
        }

        @Override
        public void close() {
            channel.shutdownNow();
            agent.close();
        }
    }

    final Front front;

    private final Coordinator coordinator;
    private int applies;

    EnvoyCluster(Path folder) {
        coordinator =
                Coordinator.start(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, folder));
        front = startAgent("us");
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread();
    }

    static RateLimitRequest request(String domain, RateLimitDescriptor.Builder... descriptors) {
        RateLimitRequest.Builder request = RateLimitRequest.newBuilder().setDomain(domain);
        Stream.of(descriptors).forEach(request::addDescriptors);
        return request.build();
    }

    /** From text like {@code a=1;b=2}. */
    static RateLimitDescriptor.Builder descriptor(String entries) {
        RateLimitDescriptor.Builder descriptor = RateLimitDescriptor.newBuilder();
        for (String entry : entries.isEmpty() ? new String[0] : entries.split(";", -1)) {
            String[] pair = entry.split("=", 2);
            descriptor.addEntriesBuilder().setKey(pair[0]).setValue(pair[1]);
        }
        return descriptor;
    }

    static RateLimitDescriptor.Builder descriptor(String entries, long hits) {
        return descriptor(entries).setHitsAddend(UInt64Value.of(hits));
    }

    /** With a limit of its own, like {@code 10/day}. */
    static RateLimitDescriptor.Builder overriding(RateLimitDescriptor.Builder descriptor, String limit) {
        String[] parts = limit.split("/", 2);
        descriptor
                .getLimitBuilder()
                .setRequestsPerUnit(Integer.parseUnsignedInt(parts[0]))
                .setUnit(RateLimitUnit.valueOf(parts[1].toUpperCase(Locale.ROOT)));
        return descriptor;
    }

    Front startAgent(String region) {
        AgentServer agent = AgentServer.start(
                new AgentServerConfig(region, List.of(coordinator.listenAddress()), ANY_PORT, 10_000),
                Port.loopback(ANY_PORT));
        eventually().until(agent::isReady);
        return new Front(
                agent,
                NettyChannelBuilder.forAddress(agent.grpcAddress().socketAddress())
                        .usePlaintext()
                        .build());
    }

    Run command(String input, String... args) {
        return Run.with(
                        Map.of(
                                "HEADGATE_COORDINATORS",
                                coordinator.listenAddress().toString()),
                        input,
                        args)
                .succeeded();
    }

    /** Imports the config, or else the files among the arguments, and applies the result. */
    Run load(String config, String... arguments) {
        List<String> args = new ArrayList<>(List.of("policy", "import-envoy"));
        args.addAll(List.of(arguments));
        if (!config.isEmpty()) {
            args.add("-");
        }
        // On a loaded machine a lease may take longer than the default allows.
        return apply(command(config, args.toArray(String[]::new)).out().replace("max_wait: 500ms", "max_wait: 30s"));
    }

    /** Returns once the first agent has the change: it hears of a later one only after it. */
    Run apply(String policies) {
        Run applied = command(policies, "policy", "apply", "-f", "-", "--prune-descriptors");
        command("{id: marker, scope: marker, key: m" + ++applies + ", action: block}", "policy", "apply", "-f", "-");
        eventually()
                .until(() -> front.ask("none", descriptor("marker=m" + applies)).getOverallCode() == Code.OVER_LIMIT);
        return applied;
    }

    @Override
    public void close() {
        front.close();
        coordinator.close();
    }
}
