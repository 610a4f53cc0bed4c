package io.headgate.coordinator.rpc;

import io.headgate.serving.Caps;
import io.headgate.serving.Port;
import io.headgate.tls.Peer;
import io.headgate.tls.Tls;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLSession;
import org.apache.ratis.thirdparty.io.grpc.Attributes;
import org.apache.ratis.thirdparty.io.grpc.Grpc;
import org.apache.ratis.thirdparty.io.grpc.ServerTransportFilter;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.ServerChannel;
import org.apache.ratis.thirdparty.io.netty.channel.epoll.Epoll;
import org.apache.ratis.thirdparty.io.netty.channel.epoll.EpollEventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.epoll.EpollServerSocketChannel;
import org.apache.ratis.thirdparty.io.netty.channel.nio.NioEventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.socket.nio.NioServerSocketChannel;
import org.apache.ratis.thirdparty.io.netty.util.concurrent.DefaultThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one gRPC port, which gRPC itself does not bound. It caps them and their handshakes, and closes one
 * whose certificate is no longer trusted. Each port has its own threads, so that a flood on one does not hold up Raft.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is to be done about a close that fails.
public final class Doorway implements AutoCloseable {
    private static final int MAX_THREADS = 4;
    private static final long CHECK_TRUST_EVERY_SECONDS = 2;
    private static final long STOP_SECONDS = 5;

    private record Ends(
            @Nullable SocketAddress local, @Nullable SocketAddress remote) {}

    private final Port port;
    private final CallCaps caps;
    private final EventLoopGroup loops;
    private final AtomicInteger connections = new AtomicInteger();
    private final Map<Ends, Channel> shakingHands = new ConcurrentHashMap<>();

    public Doorway(String name, Port port, CallCaps caps) {
        this.port = port;
        this.caps = caps;
        int threads = Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors());
        DefaultThreadFactory factory = new DefaultThreadFactory("headgate-" + name, true);
        loops = Epoll.isAvailable()
                ? new EpollEventLoopGroup(threads, factory)
                : new NioEventLoopGroup(threads, factory);
    }

    Port port() {
        return port;
    }

    NettyServerBuilder guard(NettyServerBuilder server) {
        return server.bossEventLoopGroup(loops)
                .workerEventLoopGroup(loops)
                .channelFactory(this::serverChannel)
                .handshakeTimeout(caps.helloTimeout().toNanos(), TimeUnit.NANOSECONDS)
                .addTransportFilter(new ServerTransportFilter() {
                    @Override
                    public Attributes transportReady(Attributes connection) {
                        shookHands(connection);
                        return connection;
                    }
                });
    }

    /** Null unless the client has shown a certificate. */
    @Nullable
    Peer peerOf(Attributes connection) {
        Tls tls = port.tls();
        SSLSession session = connection.get(Grpc.TRANSPORT_ATTR_SSL_SESSION);
        return tls == null || session == null ? null : tls.peer(session);
    }

    /** Only after the port's server has stopped. */
    @Override
    public void close() {
        loops.shutdownGracefully(0, STOP_SECONDS, TimeUnit.SECONDS)
                .awaitUninterruptibly(STOP_SECONDS, TimeUnit.SECONDS);
    }

    private ServerChannel serverChannel() {
        ServerChannel server = Epoll.isAvailable() ? new EpollServerSocketChannel() : new NioServerSocketChannel();
        server.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                if (admit((Channel) accepted)) {
                    context.fireChannelRead(accepted);
                }
            }
        });
        return server;
    }

    private boolean admit(Channel channel) {
        if (connections.get() >= caps.maxConnections() || shakingHands.size() >= Caps.MAX_HANDSHAKES) {
            // It has no event loop yet, which the usual close needs.
            channel.unsafe().closeForcibly();
            return false;
        }
        Ends ends = new Ends(channel.localAddress(), channel.remoteAddress());
        connections.incrementAndGet();
        shakingHands.put(ends, channel);
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelUnregistered(ChannelHandlerContext context) {
                connections.decrementAndGet();
                shakingHands.remove(ends, channel);
                context.fireChannelUnregistered();
            }
        });
        return true;
    }

    private void shookHands(Attributes connection) {
        Channel channel = shakingHands.remove(new Ends(
                connection.get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR), connection.get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR)));
        Peer peer = peerOf(connection);
        if (channel == null || peer == null) {
            return;
        }
        Runnable check = () -> {
            if (!peer.isStillTrusted()) {
                // From the front, since gRPC would first wait for the streams to end.
                channel.pipeline().firstContext().close();
            }
        };
        Future<?> checks = channel.eventLoop()
                .scheduleWithFixedDelay(check, CHECK_TRUST_EVERY_SECONDS, CHECK_TRUST_EVERY_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> checks.cancel(false));
    }
}
