package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.RawMethod;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Credential;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.LeaseService;
import io.headgate.protocol.Rpc;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptors;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.MetadataUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A follower's connection to the leader's Raft port, and the calls that it carries. The connection is dropped with
 * its calls when the leader changes, since it may lead into a partition. This object's lock guards it.
 */
final class Forwarder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

    private static final long ANSWER_SECONDS = 30;

    /** Finds a connection that leads nowhere while Raft's own still work. gRPC allows no less. */
    static final long PING_EVERY_SECONDS = 10;

    private record Route(String leader, ManagedChannel channel, Set<Relay> relays) {}

    private final RaftNode node;

    private final Executor executor;
    private @Nullable Route route;
    private boolean closed;

    Forwarder(RaftNode node, Executor executor) {
        this.node = node;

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
        Endpoint address = leader == null ? null : node.addressOf(leader);
        if (route == null && leader != null && address != null) {
            LOG.info("following {} in epoch {}", leader, node.epoch());
            ManagedChannel channel = node.links()
                    .channelTo(address)
                    .disableRetry()
                    .keepAliveTime(PING_EVERY_SECONDS, TimeUnit.SECONDS)
                    .keepAliveTimeout(PING_EVERY_SECONDS / 2, TimeUnit.SECONDS)
                    .executor(executor)
                    .maxInboundMessageSize(LeaseService.MAX_MESSAGE_BYTES)
                    .build();
            channel.getState(true);
            route = new Route(leader, channel, ConcurrentHashMap.newKeySet());
        }
    }

    synchronized ServerCall.Listener<byte[]> forward(ServerCall<byte[], byte[]> call, Credential credential) {
        refresh();
        if (route == null) {
            return Calls.refuse(call, Calls.NO_LEADER);
        }
        route.channel().resetConnectBackoff();
        Relay relay = new Relay(call, route.channel(), route.relays()::remove);
        route.relays().add(relay);
        relay.start(Vouching.headersFor(credential));
        return relay;
    }

    /** Asks the leader on behalf of a caller of the HTTP API. It fails with an {@link AdminException}. */
    synchronized CompletableFuture<byte[]> ask(Rpc<?, ?> rpc, Credential credential, byte[] request) {
        refresh();
        if (route == null) {
            return CompletableFuture.failedFuture(new AdminException(AdminException.Kind.UNAVAILABLE, Calls.NO_LEADER));
        }
        route.channel().resetConnectBackoff();
        Channel vouched = ClientInterceptors.intercept(
                route.channel(), MetadataUtils.newAttachHeadersInterceptor(Vouching.headersFor(credential)));
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS);
        return RawMethod.call(vouched.newCall(RawMethod.of(rpc), options), request)
                .exceptionally(failure -> {
                    throw Calls.failure(Calls.fromLeader(Status.fromThrowable(failure)));
                });
    }

    @Override
    public synchronized void close() {
        closed = true;
        refresh();
    }
}
