package io.headgate.serving;

import io.netty.handler.codec.http.HttpMethod;

/**
 * What answers one method at one path. A route for GET answers HEAD too.
 *
 * @param path a segment such as {@code {id}} takes any text; a path without one is tried first
 * @param maxBodyBytes counts if it is above the listener's cap, and the path has no such segment
 * @param relayed its caller is a gateway, which passes on its own client's {@code Origin} and {@code Authorization}.
 *     The responder must refuse a request that lacks a header which no web page of another site can send
 */
public record Route(HttpMethod method, String path, Responder responder, int maxBodyBytes, boolean relayed) {
    public static final HttpMethod ANY_METHOD = new HttpMethod("*");

    public Route(HttpMethod method, String path, Responder responder) {
        this(method, path, responder, 0, false);
    }

    public Route withMaxBodyBytes(int bytes) {
        return new Route(method, path, responder, bytes, relayed);
    }

    public Route asRelayed() {
        return new Route(method, path, responder, maxBodyBytes, true);
    }

    Route withResponder(Responder other) {
        return new Route(method, path, other, maxBodyBytes, relayed);
    }
}
