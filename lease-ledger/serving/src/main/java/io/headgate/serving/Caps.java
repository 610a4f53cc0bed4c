package io.headgate.serving;

import java.time.Duration;

/**
 * What one listener lets its clients use.
 *
 * @param maxQueuedRequests the answers that one connection may be owed; at the cap it is not read
 * @param requestTimeout how long a client may take to send one request, or to make room for an answer
 * @param idleTimeout how long a connection may stay open with nothing to do
 */
public record Caps(
        int maxBodyBytes, int maxConnections, int maxQueuedRequests, Duration requestTimeout, Duration idleTimeout) {

    public static final int MAX_REQUEST_LINE_BYTES = 8 * 1024;
    public static final int MAX_HEADER_BYTES = 32 * 1024;

    /** The most that all of a listener's connections may hold of bodies that have not yet arrived whole. */
    public static final int MAX_BUFFERED_BODY_BYTES = 64 << 20;

    /** The most TLS handshakes under way on one listener. Each must finish within the request timeout. */
    public static final int MAX_HANDSHAKES = 1_024;

    /** The idle timeout is longer than that of the usual proxies, so that they close first and lose no request. */
    public static final Caps DEFAULT = new Caps(64 * 1024, 10_000, 128, Duration.ofSeconds(10), Duration.ofMinutes(15));

    public Caps withMaxBodyBytes(int bytes) {
        return new Caps(bytes, maxConnections, maxQueuedRequests, requestTimeout, idleTimeout);
    }
}
