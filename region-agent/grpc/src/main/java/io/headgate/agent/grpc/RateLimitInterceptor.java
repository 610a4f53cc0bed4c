package io.headgate.agent.grpc;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Deadline;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Request;
import io.headgate.agent.http.HttpAttributes;
import io.headgate.agent.http.HttpOutcome;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * Decides each call once, before its handler starts, and ends its concurrency holds when the call ends. The executor's
 * thread may wait for a lease, for up to the policy's {@code max_wait} and the call's deadline. It does not close the
 * limiter.
 */
public final class RateLimitInterceptor implements ServerInterceptor {
    /** The decision that admitted the current call. */
    public static final Context.Key<Decision> DECISION = Context.key("headgate-decision");

    /** A client with a retry policy waits this long, and does not retry if it is negative. */
    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

    private final Limiter limiter;
    private final BiConsumer<Metadata, Request> describe;

    /**
     * @param describe adds to a request that has its route and address. It runs in the call's {@link Context}. If it
     *     throws {@link IllegalArgumentException}, the client gets INVALID_ARGUMENT
     */
    public RateLimitInterceptor(Limiter limiter, BiConsumer<Metadata, Request> describe) {
        this.limiter = limiter;
        this.describe = describe;
    }

    @Override
    public <I, O> ServerCall.Listener<I> interceptCall(
            ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
        Request request;
        try {
            request = read(call, headers);
        } catch (IllegalArgumentException e) {
            return refuse(call, Status.INVALID_ARGUMENT.withDescription(e.getMessage()), -1);
        }
        Deadline deadline = Context.current().getDeadline();
        long waitNanos = deadline == null ? Long.MAX_VALUE : deadline.timeRemaining(TimeUnit.NANOSECONDS);
        Decision decision =
                limiter.tryAcquireAsync(request, Duration.ofNanos(waitNanos)).join();
        if (!decision.allowed()) {
            return refuse(call, statusOf(decision), HttpOutcome.backOffMillis(decision));
        }
        ServerCall.Listener<I> handler = null;
        try {
            handler = Contexts.interceptCall(Context.current().withValue(DECISION, decision), call, headers, next);
        } finally {
            if (handler == null && decision.holds()) {
                limiter.release(decision.id());
            }
        }
        return decision.holds() ? releasing(handler, decision.id()) : handler;
    }

    private Request read(ServerCall<?, ?> call, Metadata headers) {
        Request request = new Request().route("/" + call.getMethodDescriptor().getFullMethodName());
        if (call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
                && !peer.isUnresolved()) {
            HttpAttributes.peer(request, peer.getAddress().getHostAddress());
        }
        describe.accept(headers, request);
        return request;
    }

    private static Status statusOf(Decision refusal) {
        return switch (refusal.reason()) {
            case BLOCKED -> Status.PERMISSION_DENIED.withDescription("this call is blocked");
            case NOT_READY -> Status.UNAVAILABLE.withDescription("the rate limiter is starting");
            default -> Status.RESOURCE_EXHAUSTED.withDescription("a rate limit was reached");
        };
    }

    private static <I> ServerCall.Listener<I> refuse(ServerCall<I, ?> call, Status status, long backOffMillis) {
        Metadata trailers = new Metadata();
        // Clients read it as 32 bits.
        trailers.put(PUSHBACK, Long.toString(Math.min(backOffMillis, Integer.MAX_VALUE)));
        call.close(status, trailers);
        return new ServerCall.Listener<>() {};
    }

    /** gRPC calls exactly one of the two, and only after the handler's other callbacks have returned. */
    private <I> ServerCall.Listener<I> releasing(ServerCall.Listener<I> handler, long decisionId) {
        return new SimpleForwardingServerCallListener<>(handler) {
            @Override
            public void onComplete() {
                releaseAfter(super::onComplete);
            }

            @Override
            public void onCancel() {
                releaseAfter(super::onCancel);
            }

            private void releaseAfter(Runnable callback) {
                try {
                    callback.run();
                } finally {
                    limiter.release(decisionId);
                }
            }
        };
    }
}
