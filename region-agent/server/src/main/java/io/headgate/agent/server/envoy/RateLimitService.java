package io.headgate.agent.server.envoy;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitRequest;
import io.headgate.agent.server.envoy.wire.RateLimitWire.RateLimitResponse;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code ShouldRateLimit}, decided on the event loop. Envoy admits a request whose call fails or times out, so a call that
 * cannot be decided in time is answered OVER_LIMIT.
 */
final class RateLimitService {
    static final String NAME = "envoy.service.ratelimit.v3.RateLimitService";
    static final MethodDescriptor<byte[], byte[]> METHOD =
            OneMessageCalls.method(NAME, "ShouldRateLimit", MethodDescriptor.MethodType.UNARY);

    /** The caller's timer started before the call arrived, and runs until the answer is back. */
    private static final int MARGIN_PART_OF_DEADLINE = 3;

    private static final long LONGEST_MARGIN_NANOS = 200_000_000;

    private final Supplier<@Nullable Limiter> limiter;
    private final OneMessageCalls calls;
    private final ScheduledExecutorService timer;
    private final Counter admitted;
    private final Counter refused;
    private final Counter undecided;
    private final Counter invalid;
    private final Counter unauthorized;

    RateLimitService(
            Supplier<@Nullable Limiter> limiter,
            OneMessageCalls calls,
            ScheduledExecutorService timer,
            MeterRegistry registry) {
        this.limiter = limiter;
        this.calls = calls;
        this.timer = timer;
        Function<String, Counter> counter = result -> Counter.builder("headgate.grpc.calls")
                .description("Calls to Envoy's rate limit service")
                .tag("result", result)
                .register(registry);
        admitted = counter.apply("ok");
        refused = counter.apply("over_limit");
        undecided = counter.apply("undecided");
        invalid = counter.apply("invalid");
        unauthorized = counter.apply("unauthorized");
    }

    /** {@code callers} gives OK for a call that may pass, and UNAVAILABLE if that cannot yet be told. */
    ServerServiceDefinition definition(BiFunction<ServerCall<?, ?>, Metadata, Status> callers) {
        return ServerServiceDefinition.builder(NAME)
                .addMethod(METHOD, (call, headers) -> {
                    Ask ask = new Ask(call, Context.current().getDeadline());
                    Status access = callers.apply(call, headers);
                    if (!access.isOk() && access.getCode() != Status.Code.UNAVAILABLE) {
                        ask.fail(access, unauthorized);
                    } else if (!access.isOk() || !calls.read(ask)) {
                        ask.refuse();
                    }
                    return ask;
                })
                .build();
    }

    private final class Ask extends OneMessageCalls.Exchange {
        private final @Nullable Deadline deadline;
        private int descriptors;

        Ask(ServerCall<byte[], byte[]> call, @Nullable Deadline deadline) {
            super(call);
            this.deadline = deadline;
        }

        @Override
        void receive(byte[] message) {
            Request request;
            try {
                RateLimitRequest wire = RateLimitRequest.parseFrom(message);
                descriptors = wire.getDescriptorsCount();
                request = RateLimitMapping.request(wire);
            } catch (InvalidProtocolBufferException e) {
                fail(Status.INVALID_ARGUMENT.withDescription("the message is not a RateLimitRequest"), invalid);
                return;
            } catch (IllegalArgumentException e) {
                fail(Status.INVALID_ARGUMENT.withDescription(e.getMessage()), invalid);
                return;
            }
            Limiter started = limiter.get();
            if (started == null) {
                refuse();
            } else {
                decide(started, request);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
        private void decide(Limiter started, Request request) {
            long leftNanos = deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(TimeUnit.NANOSECONDS);
            long marginNanos = Math.min(LONGEST_MARGIN_NANOS, leftNanos / MARGIN_PART_OF_DEADLINE);
            CompletableFuture<Decision> decided =
                    started.tryAcquireAsync(request, Duration.ofNanos(leftNanos - marginNanos));
            // The limiter ends a wait on its control thread, which may be busy with a large change of policies.
            Future<?> lastMoment = decided.isDone()
                    ? null
                    : timer.schedule(this::refuse, leftNanos - marginNanos * 3 / 4, TimeUnit.NANOSECONDS);
            decided.whenComplete((decision, failure) -> {
                if (decision == null) {
                    refuse();
                } else {
                    reply(RateLimitMapping.response(decision), decision.allowed() ? admitted : refused);
                }
                if (lastMoment != null) {
                    lastMoment.cancel(false);
                }
            });
        }

        void refuse() {
            reply(RateLimitMapping.refusal(descriptors), undecided);
        }

        void fail(Status status, Counter result) {
            result.increment();
            end(status);
        }

        private void reply(RateLimitResponse response, Counter result) {
            if (answer(response.toByteArray())) {
                result.increment();
            }
        }
    }
}
