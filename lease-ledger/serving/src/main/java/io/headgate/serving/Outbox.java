package io.headgate.serving;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's responses in the order of its requests, with one write for all that are ready together.
 * The connection's event loop owns all of it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel, and nothing else is to be done.
final class Outbox {
    private static final byte[] CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n".getBytes(US_ASCII);
    private static final int FIRST_BUFFER_BYTES = 512;
    private static final int FLUSH_AT_BYTES = 16 * 1024;
    private static final int LINGER_SECONDS = 2;

    /** A place in the order; it has no writer until its response is known. */
    private static final class Slot {
        @Nullable
        Consumer<ByteBuf> writer;
    }

    private final SocketChannel channel;
    private final LateAnswers late;
    private final Runnable drained;
    private final ArrayDeque<Slot> owed = new ArrayDeque<>(2);
    private @Nullable ByteBuf unsent;
    private boolean lastIsWritten;

    /** {@code drained} runs after each late response. */
    Outbox(SocketChannel channel, LateAnswers late, Runnable drained) {
        this.late = late;
        this.channel = channel;
        this.drained = drained;
    }

    int owed() {
        return owed.size();
    }

    void add(Answer answer, Framing framing) {
        if (answer instanceof Answer.Later later) {
            Slot slot = new Slot();
            owed.add(slot);
            late.promised();
            later.response()
                    .exceptionally(Router::failed)
                    .thenAcceptAsync(response -> fill(slot, response, framing), channel.eventLoop());
        } else if (owed.isEmpty()) {
            write(buffer(), (Response) answer, framing);
            flushIfLarge();
        } else {
            enqueue(out -> write(out, (Response) answer, framing));
        }
    }

    void addContinue() {
        enqueue(out -> out.writeBytes(CONTINUE));
    }

    void flush() {
        ByteBuf bytes = unsent;
        if (bytes == null) {
            return;
        }
        unsent = null;
        boolean last = lastIsWritten;
        channel.writeAndFlush(bytes, channel.voidPromise());
        if (last) {
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> linger());
        }
    }

    // Closing with input unread resets the connection, and the client may lose the response that says why.
    private void linger() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        if (tls != null) {
            tls.closeOutbound();
        } else {
            channel.shutdownOutput();
        }
        channel.eventLoop().schedule(() -> channel.close(), LINGER_SECONDS, TimeUnit.SECONDS);
    }

    private void fill(Slot slot, Response response, Framing framing) {
        slot.writer = out -> write(out, response, framing);
        writeReady();
        flush();
        late.sent();
        drained.run();
    }

    private void enqueue(Consumer<ByteBuf> writer) {
        Slot slot = new Slot();
        slot.writer = writer;
        owed.add(slot);
        writeReady();
    }

    private void writeReady() {
        for (Slot first = owed.peek(); first != null && first.writer != null; first = owed.peek()) {
            first.writer.accept(buffer());
            owed.remove();
        }
    }

    private void write(ByteBuf out, Response response, Framing framing) {
        response.writeTo(out, framing);
        lastIsWritten = framing.closes;
    }

    // The channel reports a client that does not read only once it has been handed the bytes.
    private void flushIfLarge() {
        if (buffer().readableBytes() >= FLUSH_AT_BYTES) {
            flush();
        }
    }

    private ByteBuf buffer() {
        if (unsent == null) {
            unsent = channel.alloc().ioBuffer(FIRST_BUFFER_BYTES);
        }
        return unsent;
    }
}
