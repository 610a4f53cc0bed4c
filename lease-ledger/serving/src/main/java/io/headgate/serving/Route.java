package io.headgate.serving;

import io.netty.handler.codec.http.HttpMethod;

/**
 * What answers one method at one path. A route for GET answers HEAD too.
 *
 * @param path a segment such as {@code {id}} takes any text; a path without one is tried first
 */
public record Route(HttpMethod method, String path, Responder responder) {}
