package io.headgate.agent.server.envoy;

import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerTransportFilter;
import io.headgate.model.access.Credential;
import io.headgate.serving.Caps;
import io.headgate.serving.Port;
import io.headgate.serving.Transport;
import io.headgate.tls.Peer;
import io.headgate.tls.Tls;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ReflectiveChannelFactory;
import io.netty.channel.ServerChannel;
import java.net.SocketAddress;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Caps the gRPC port's connections and handshakes, which gRPC does not, and knows who is on each. All event loops share it. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is to be done about a close that fails.
final class GrpcConnections extends ServerTransportFilter {
    private static final Attributes.Key<Caller> CALLER = Attributes.Key.create("headgate-caller");
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

    /** One connection's client. A token that it repeats is hashed once. The connection's event loop owns it. */
    private static final class Caller {
        final @Nullable Peer peer;

        @Nullable
        String header;

        @Nullable
        Credential credential;

        Caller(@Nullable Peer peer) {
            this.peer = peer;
        }
    }

    private final Port port;
    private final int maxConnections;
    private final Map<SocketAddress, Channel> open = new ConcurrentHashMap<>();
    private final Set<Channel> shakingHands = ConcurrentHashMap.newKeySet();
    private final Map<Channel, Peer> certified = new ConcurrentHashMap<>();

    GrpcConnections(Port port, int maxConnections) {
        this.port = port;
        this.maxConnections = maxConnections;
    }

    int count() {
        return open.size();
    }

    ServerChannel newServerChannel() {
        ServerChannel server = new ReflectiveChannelFactory<ServerChannel>(Transport.serverChannel()).newChannel();
        server.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                Channel channel = (Channel) accepted;
                SocketAddress remote = channel.remoteAddress();
                if (open.size() >= maxConnections
                        || shakingHands.size() >= Caps.MAX_HANDSHAKES
                        || remote == null
                        || open.putIfAbsent(remote, channel) != null) {
                    channel.unsafe().closeForcibly();
                    return;
                }
                shakingHands.add(channel);
                channel.pipeline().addLast(forgetting(remote));
                context.fireChannelRead(channel);
            }
        });
        return server;
    }

    @Override
    public Attributes transportReady(Attributes connection) {
        Tls tls = port.tls();
        SSLSession session = connection.get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
        Peer peer = tls == null || session == null ? null : tls.peer(session);
        Channel channel = open.get(connection.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
        if (channel != null && shakingHands.remove(channel) && peer != null) {
            certified.put(channel, peer);
        }
        return connection.toBuilder().set(CALLER, new Caller(peer)).build();
    }

    Credential credential(ServerCall<?, ?> call, Metadata headers) {
        Caller caller = Objects.requireNonNull(call.getAttributes().get(CALLER));
        String header = headers.get(AUTHORIZATION);
        if (caller.credential == null || !Objects.equals(header, caller.header)) {
            caller.header = header;
            caller.credential = port.credential(header, caller.peer);
        }
        return caller.credential;
    }

    /** Closes each connection whose certificate has expired or lost its authority. */
    void closeUntrusted() {
        certified.forEach((channel, peer) -> channel.eventLoop().execute(() -> {
            ChannelHandlerContext first = channel.pipeline().firstContext();
            // Through gRPC's own handler, a close would wait for the open calls.
            if (first != null && !peer.isStillTrusted()) {
                first.close();
            }
        }));
    }

    private ChannelHandler forgetting(SocketAddress remote) {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelUnregistered(ChannelHandlerContext context) {
                open.remove(remote);
                shakingHands.remove(context.channel());
                certified.remove(context.channel());
                context.fireChannelUnregistered();
            }
        };
    }
}
