package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;

/**
 * What answers one method at one path. A route for GET answers HEAD too.
 *
 * @param path a segment such as {@code {id}} takes any text; a path without one is tried first
 */
public record Route(HttpMethod method, String path, Responder responder) {
    public Route(HttpMethod method, String path, Handler handler) {
        this(method, path, call -> handler.handle(call.request(), call.body()));
    }

    /** A {@link Responder} that needs only the request and its body. */
    @FunctionalInterface
    public interface Handler {
        /** The body is whole, and valid only until this returns. */
        Answer handle(HttpRequest request, ByteBuf body);
    }
}
