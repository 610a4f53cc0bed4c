package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;

/** What answers one method at one exact path. A route for GET answers HEAD too. */
public record Route(HttpMethod method, String path, Handler handler) {
    /** Runs on an event loop, so it must not block. */
    @FunctionalInterface
    public interface Handler {
        /** The body is whole, and valid only until this returns. */
        Answer handle(HttpRequest request, ByteBuf body);
    }
}
