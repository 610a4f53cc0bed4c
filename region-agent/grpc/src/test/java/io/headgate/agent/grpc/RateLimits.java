package io.headgate.agent.grpc;

import io.grpc.Metadata;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.headgate.agent.Limiter;

final class RateLimits {
    private static final Metadata.Key<String> API_KEY = Metadata.Key.of("x-api-key", Metadata.ASCII_STRING_MARSHALLER);

    private RateLimits() {}

    /** Give the result to {@code ServerBuilder.addService}. */
    static ServerServiceDefinition limited(ServerServiceDefinition service, Limiter limiter) {
        return ServerInterceptors.intercept(
                service,
                new RateLimitInterceptor(limiter, (headers, request) -> request.credential(headers.get(API_KEY))));
    }
}
