package io.headgate.coordinator.rpc;

import io.headgate.protocol.LeaseService;
import java.time.Duration;

/**
 * What one node takes on, forwarded calls included.
 *
 * @param maxConnections on each gRPC port
 * @param maxUnsentBytes how far an agent may fall behind in reading before its stream is closed
 * @param helloTimeout how long a handshake may take, and a call may stay open without sending anything
 */
public record CallCaps(
        int maxConnections, int maxStreams, int maxAdminCalls, long maxUnsentBytes, Duration helloTimeout) {
    public static final CallCaps DEFAULT =
            new CallCaps(12_000, 10_000, 64, LeaseService.MAX_MESSAGE_BYTES, Duration.ofSeconds(10));
}
