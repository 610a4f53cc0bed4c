package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundInvoker;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.ssl.SslHandler;
import java.util.List;

/**
 * A request decoder that can stop between two messages. Turning off reads is not enough for back-pressure, since one
 * read may hold thousands of pipelined requests. The connection's event loop owns it.
 */
final class PausingDecoder extends HttpRequestDecoder {
    private final Channel channel;
    private boolean paused;
    private boolean discarding;
    private boolean withinRequest;

    PausingDecoder(Channel channel, Caps caps) {
        super(new HttpDecoderConfig()
                .setMaxInitialLineLength(Caps.MAX_REQUEST_LINE_BYTES)
                .setMaxHeaderSize(Caps.MAX_HEADER_BYTES)
                .setMaxChunkSize(caps.maxBodyBytes()));
        this.channel = channel;
    }

    void setPaused(boolean pause) {
        if (pause == paused || discarding) {
            return;
        }
        paused = pause;
        channel.config().setAutoRead(!pause);
        if (!pause) {
            // What is already buffered gets no read event of its own. A task, since we may be inside decode now.
            ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
            ChannelInboundInvoker before = tls != null ? tls : channel.pipeline();
            channel.eventLoop()
                    .execute(() -> before.fireChannelRead(Unpooled.EMPTY_BUFFER).fireChannelReadComplete());
        }
    }

    /** Drops all input from now on. */
    void discard() {
        setPaused(false);
        discarding = true;
    }

    boolean isDiscarding() {
        return discarding;
    }

    /** Whether any byte has been decoded since {@link #requestEnded}. */
    boolean isWithinRequest() {
        return withinRequest;
    }

    void requestEnded() {
        withinRequest = false;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws Exception {
        if (discarding) {
            in.skipBytes(in.readableBytes());
        } else if (!paused) {
            withinRequest = true;
            super.decode(context, in, out);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) throws Exception {
        if (paused) {
            // The base class asks for more input whenever a read gave no message.
            context.fireChannelReadComplete();
        } else {
            super.channelReadComplete(context);
        }
    }
}
