package io.headgate.agent.server.envoy;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthRequest;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthResponse;
import io.headgate.agent.server.envoy.wire.HealthWire.HealthResponse.Serving;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** {@code grpc.health.v1}: SERVING while the agent is ready. It asks for no credentials. Any thread may call it. */
final class HealthService {
    static final int MAX_WATCHES = 1_024;

    private static final String NAME = "grpc.health.v1.Health";

    /** The whole server, the name that Envoy's service has for itself, and the service's own. */
    private static final Set<String> SERVICES = Set.of("", "ratelimit", RateLimitService.NAME);

    private static final Status FULL = Status.RESOURCE_EXHAUSTED.withDescription("too many health checks are open");

    private final BooleanSupplier ready;
    private final OneMessageCalls calls;
    private final Set<Probe> watches = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    HealthService(BooleanSupplier ready, OneMessageCalls calls) {
        this.ready = ready;
        this.calls = calls;
    }

    ServerServiceDefinition definition() {
        return ServerServiceDefinition.builder(NAME)
                .addMethod(OneMessageCalls.method(NAME, "Check", MethodType.UNARY), handler(false))
                .addMethod(OneMessageCalls.method(NAME, "Watch", MethodType.SERVER_STREAMING), handler(true))
                .build();
    }

    /** Tells the watchers of any change. */
    void update() {
        watches.removeIf(Probe::hasEnded);
        watches.forEach(Probe::update);
    }

    void stop() {
        stopping = true;
        update();
        watches.forEach(watch -> watch.end(Status.UNAVAILABLE.withDescription("the agent is stopping")));
    }

    private ServerCallHandler<byte[], byte[]> handler(boolean watching) {
        return (call, headers) -> {
            Probe probe = new Probe(call, watching);
            if (!calls.read(probe)) {
                probe.end(FULL);
            }
            return probe;
        };
    }

    private final class Probe extends OneMessageCalls.Exchange {
        private final boolean watching;
        private boolean known;
        private Serving told = Serving.UNKNOWN;

        Probe(ServerCall<byte[], byte[]> call, boolean watching) {
            super(call);
            this.watching = watching;
        }

        @Override
        void receive(byte[] message) {
            try {
                known = SERVICES.contains(HealthRequest.parseFrom(message).getService());
            } catch (InvalidProtocolBufferException e) {
                end(Status.INVALID_ARGUMENT.withDescription("the message is not a health check"));
                return;
            }
            if (!watching && !known) {
                end(Status.NOT_FOUND.withDescription("unknown service"));
            } else if (!watching) {
                update();
                end(Status.OK);
            } else if (watches.size() >= MAX_WATCHES) {
                end(FULL);
            } else {
                watches.add(this);
                update();
            }
        }

        synchronized void update() {
            Serving now = !known
                    ? Serving.SERVICE_UNKNOWN
                    : !stopping && ready.getAsBoolean() ? Serving.SERVING : Serving.NOT_SERVING;
            if (now != told) {
                told = now;
                send(HealthResponse.newBuilder().setStatus(now).build().toByteArray());
            }
        }
    }
}
