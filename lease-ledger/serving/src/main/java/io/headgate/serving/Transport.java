package io.headgate.serving;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.TimeUnit;

/** Event loops and channels for any Netty server, HTTP or gRPC: epoll where it is available, and NIO elsewhere. */
public final class Transport {
    private static final int STOP_TIMEOUT_SECONDS = 5;

    private Transport() {}

    /** A group of daemon threads, which the caller must {@link #stop}. */
    public static EventLoopGroup eventLoops(String name, int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory(name, true),
                Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    /** The channel class that goes with {@link #eventLoops}. */
    public static Class<? extends ServerChannel> serverChannel() {
        return Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class;
    }

    /** Closes the group's channels and waits briefly for its threads. */
    public static void stop(EventLoopGroup loops) {
        loops.shutdownGracefully(0, STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .awaitUninterruptibly(STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }

    /** Words a failure to bind, such as a port in use, for the operator. */
    public static StartupException cannotListen(Endpoint address, Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        // Epoll puts the system call and its error number before the cause.
        String cause = String.valueOf(root.getMessage()).replaceFirst("^.*: ", "");
        return new StartupException("cannot listen on " + address + ": " + cause, failure);
    }
}
