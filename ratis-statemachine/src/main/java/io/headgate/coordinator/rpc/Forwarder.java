package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.model.Endpoint;
import io.headgate.protocol.LeaseService;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A follower's connection to the leader's Raft port, and the calls that it carries. The connection is dropped with
 * its calls when the leader changes, since it may lead into a partition. This object's lock guards it.
 */
final class Forwarder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

    private record Route(String leader, ManagedChannel channel, Set<Relay> relays) {}

    private final RaftNode node;
    private final Map<String, Endpoint> peers;
    private final Executor executor;
    private @Nullable Route route;
    private boolean closed;

    Forwarder(RaftNode node, Map<String, Endpoint> peers, Executor executor) {
        this.node = node;
        this.peers = peers;
        this.executor = executor;
    }

    /** Follows a change of leader. It dials at once, so that the first call does not wait for the connection. */
    synchronized void refresh() {
        String leader = closed || node.id().equals(node.leader()) ? null : node.leader();
        if (route != null && !route.leader().equals(leader)) {
            LOG.info("no longer following {}", route.leader());
            route.relays().forEach(relay -> relay.abandon("this coordinator has lost its leader"));
            route.channel().shutdownNow();
            route = null;
        }
        Endpoint address = leader == null ? null : peers.get(leader);
        if (route == null && leader != null && address != null) {
            LOG.info("following {} in epoch {}", leader, node.epoch());
            ManagedChannel channel = NettyChannelBuilder.forAddress(address.host(), address.port())
                    .usePlaintext()
                    .disableRetry()
                    .executor(executor)
                    .maxInboundMessageSize(LeaseService.MAX_MESSAGE_BYTES)
                    .build();
            channel.getState(true);
            route = new Route(leader, channel, ConcurrentHashMap.newKeySet());
        }
    }

    synchronized ServerCall.Listener<byte[]> forward(ServerCall<byte[], byte[]> call) {
        refresh();
        if (route == null) {
            return Calls.refuse(call, Calls.NO_LEADER);
        }
        route.channel().resetConnectBackoff();
        Relay relay = new Relay(call, route.channel(), route.relays()::remove);
        route.relays().add(relay);
        relay.start();
        return relay;
    }

    @Override
    public synchronized void close() {
        closed = true;
        refresh();
    }
}
