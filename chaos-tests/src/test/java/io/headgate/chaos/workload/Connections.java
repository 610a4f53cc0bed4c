package io.headgate.chaos.workload;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.pool.AbstractChannelPoolHandler;
import io.netty.channel.pool.FixedChannelPool;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A bounded pool of keep-alive connections to one agent. Any thread may post; the rest runs on the event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close shows as an inactive channel.
final class Connections {
    /** Enough for 1,500 requests a second that each wait the default half second for a lease. */
    private static final int MAX_CONNECTIONS = 800;

    private static final int MAX_QUEUED_REQUESTS = 20_000;
    private static final int MAX_RESPONSE_BYTES = 65_536;

    private final String host;
    private final FixedChannelPool pool;

    /** The times are taken at the socket, so that queueing in the client does not widen the span of a decision. */
    record Response(long sentNanos, long receivedNanos, int status, String body) {}

    Connections(EventLoopGroup loop, InetSocketAddress agent) {
        host = agent.getHostString() + ":" + agent.getPort();
        pool = new FixedChannelPool(
                new Bootstrap().group(loop).channel(NioSocketChannel.class).remoteAddress(agent),
                new AbstractChannelPoolHandler() {
                    @Override
                    public void channelCreated(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new HttpClientCodec(),
                                        new HttpObjectAggregator(MAX_RESPONSE_BYTES),
                                        new Exchange());
                    }
                },
                MAX_CONNECTIONS,
                MAX_QUEUED_REQUESTS);
    }

    CompletableFuture<Response> post(String path, String json) {
        FullHttpRequest request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1,
                HttpMethod.POST,
                path,
                Unpooled.wrappedBuffer(json.getBytes(StandardCharsets.UTF_8)));
        request.headers()
                .set(HttpHeaderNames.HOST, host)
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.APPLICATION_JSON)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, request.content().readableBytes());
        CompletableFuture<Response> response = new CompletableFuture<>();
        pool.acquire().addListener(acquired -> {
            if (!(acquired.getNow() instanceof Channel channel)) {
                response.completeExceptionally(acquired.cause());
            } else if (channel.isActive()) {
                channel.pipeline().get(Exchange.class).send(channel, request, response);
            } else {
                pool.release(channel);
                response.completeExceptionally(new IOException("the agent closed the connection at once"));
            }
        });
        return response;
    }

    /** The one request in flight on a connection. */
    private final class Exchange extends SimpleChannelInboundHandler<FullHttpResponse> {
        private @Nullable CompletableFuture<Response> awaited;
        private long sentNanos;

        void send(Channel channel, FullHttpRequest request, CompletableFuture<Response> response) {
            awaited = response;
            sentNanos = System.nanoTime();
            channel.writeAndFlush(request);
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse message) {
            Response response = new Response(
                    sentNanos,
                    System.nanoTime(),
                    message.status().code(),
                    message.content().toString(StandardCharsets.UTF_8));
            finish(context).complete(response);
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (awaited != null) {
                finish(context).completeExceptionally(new IOException("the agent closed the connection"));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }

        private CompletableFuture<Response> finish(ChannelHandlerContext context) {
            CompletableFuture<Response> finished = awaited;
            awaited = null;
            pool.release(context.channel());
            return finished;
        }
    }
}
