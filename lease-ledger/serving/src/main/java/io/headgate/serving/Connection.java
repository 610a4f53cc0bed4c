package io.headgate.serving;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one client's bytes into whole requests, within the caps. The channel's event loop owns all of it. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is to be done about a close that fails.
final class Connection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** Timeouts are counted in ticks, so that a request costs no clock reading and no timer. */
    private static final int TICKS_PER_REQUEST_TIMEOUT = 4;

    /** What all the connections of a listener have in common. */
    record Shared(Router router, Caps caps, LateAnswers late, BodyBudget budget) {}

    private final SocketChannel channel;
    private final Router router;
    private final Caps caps;
    private final PausingDecoder decoder;
    private final Outbox outbox;
    private final long tickNanos;
    private final Client client;
    private final BodyBudget budget;

    private @Nullable HttpRequest request;
    private @Nullable ByteBuf bodySoFar;
    private long owedForBytes;
    private long idleTicks;
    private long stalledTicks;

    private Connection(SocketChannel channel, Client client, Shared shared) {
        this.channel = channel;
        this.client = client;
        this.router = shared.router();
        this.caps = shared.caps();
        this.budget = shared.budget();
        this.decoder = new PausingDecoder(channel, caps);
        this.outbox = new Outbox(channel, shared.late(), this::applyBackPressure);
        this.tickNanos = caps.requestTimeout().toNanos() / TICKS_PER_REQUEST_TIMEOUT;
    }

    static Connection open(SocketChannel channel, Client client, Shared shared) {
        Connection connection = new Connection(channel, client, shared);
        channel.pipeline().addLast(connection.decoder, connection);
        Future<?> ticks = channel.eventLoop()
                .scheduleWithFixedDelay(
                        connection::tick, connection.tickNanos, connection.tickNanos, TimeUnit.NANOSECONDS);
        channel.closeFuture().addListener(closed -> ticks.cancel(false));
        return connection;
    }

    /** Answers with a problem after all that is owed, and then closes. */
    void refuse(HttpResponseStatus status, String detail) {
        answer(Problem.of(status, detail), Framing.CLOSING);
        outbox.flush();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            if (decoder.isDiscarding() || !channel.isActive()) {
                return;
            }
            if (message instanceof HttpObject part && part.decoderResult().isFailure()) {
                malformed(part.decoderResult().cause());
            } else if (message instanceof HttpRequest head) {
                begin(head);
            } else if (message instanceof HttpContent content && request != null) {
                append(request, content);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        outbox.flush();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        applyBackPressure();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        outbox.flush(); // Frees its buffer.
        dropBody();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // A failure of TLS comes wrapped.
        if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
            LOG.warn("Closing an HTTP connection", cause);
        }
        channel.close();
    }

    private void begin(HttpRequest head) {
        if (refusedAsTooLarge(head, HttpUtil.getContentLength(head, 0L))) {
            return;
        }
        request = head;
        if (HttpUtil.is100ContinueExpected(head)) {
            outbox.addContinue();
        }
    }

    private void append(HttpRequest head, HttpContent content) {
        boolean last = content instanceof LastHttpContent;
        ByteBuf body = content.content();
        if (bodySoFar != null || !last) {
            if (bodySoFar == null) {
                bodySoFar = Unpooled.buffer();
            }
            if (refusedAsTooLarge(head, bodySoFar.readableBytes() + body.readableBytes())) {
                return;
            }
            if (!budget.take(body.readableBytes())) {
                refuse(HttpResponseStatus.SERVICE_UNAVAILABLE, "too many large requests are arriving; try again");
                return;
            }
            body = bodySoFar.writeBytes(body);
        }
        if (last) {
            owedForBytes = (outbox.owed() == 0 ? 0 : owedForBytes) + body.readableBytes();
            answer(router.answer(head, body, client), Framing.of(head));
        }
    }

    private void answer(Answer answer, Framing framing) {
        request = null;
        dropBody();
        idleTicks = 0;
        stalledTicks = 0;
        decoder.requestEnded();
        if (framing.closes) {
            decoder.discard();
        }
        outbox.add(answer, framing);
        applyBackPressure();
    }

    private void dropBody() {
        if (bodySoFar != null) {
            budget.giveBack(bodySoFar.writerIndex());
            bodySoFar.release();
            bodySoFar = null;
        }
    }

    private void applyBackPressure() {
        // A large body may ask for a large answer, so counting the answers alone would not bound their memory.
        boolean owesMuch =
                outbox.owed() >= caps.maxQueuedRequests() || (outbox.owed() > 0 && owedForBytes > caps.maxBodyBytes());
        decoder.setPaused(owesMuch || !channel.isWritable());
    }

    private boolean refusedAsTooLarge(HttpRequest head, long bodyBytes) {
        if (bodyBytes <= caps.maxBodyBytes()) {
            return false;
        }
        int cap = Math.max(caps.maxBodyBytes(), router.maxBodyBytes(head));
        if (bodyBytes > cap) {
            refuse(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, "a body may have at most " + cap + " bytes");
        }
        return bodyBytes > cap;
    }

    // The decoder's own message may quote a header, which may hold a credential.
    private void malformed(Throwable cause) {
        if (cause instanceof TooLongHttpLineException) {
            refuse(
                    HttpResponseStatus.REQUEST_URI_TOO_LONG,
                    "the request line may have at most " + Caps.MAX_REQUEST_LINE_BYTES + " bytes");
        } else if (cause instanceof TooLongHttpHeaderException) {
            refuse(
                    HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE,
                    "the headers may have at most " + Caps.MAX_HEADER_BYTES + " bytes in all");
        } else {
            refuse(HttpResponseStatus.BAD_REQUEST, "this is not a well-formed HTTP/1.1 request");
        }
    }

    private void tick() {
        if (client.hasLostTrust()) {
            channel.close();
            return;
        }
        boolean notReading = !channel.isWritable() || decoder.isDiscarding();
        if (outbox.owed() > 0 && channel.isWritable()) {
            return; // The client is waiting for us.
        }
        if (!notReading && !decoder.isWithinRequest()) {
            stalledTicks = 0;
            if (idleTicks++ * tickNanos >= caps.idleTimeout().toNanos()) {
                channel.close();
            }
        } else if (stalledTicks++ >= TICKS_PER_REQUEST_TIMEOUT) {
            if (notReading) {
                channel.close();
            } else {
                refuse(
                        HttpResponseStatus.REQUEST_TIMEOUT,
                        "a request must arrive whole within "
                                + caps.requestTimeout().toMillis() + " ms");
            }
        }
    }
}
