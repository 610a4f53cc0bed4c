package io.headgate.serving;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** An immutable response. It writes its own bytes, so that a hot route pays for no header map and no encoder. */
public final class Response implements Answer {
    private static final byte[] END_OF_HEAD = "\r\n\r\n".getBytes(US_ASCII);

    /** A status line and headers, encoded once for any number of responses. */
    public static final class Head {
        private final HttpResponseStatus status;
        private final String headers;
        private final byte[] upToLength;

        private Head(HttpResponseStatus status, String headers) {
            this.status = status;
            this.headers = headers;
            this.upToLength = ("HTTP/1.1 " + status + "\r\n" + headers + "content-length: ").getBytes(US_ASCII);
        }

        public static Head of(HttpResponseStatus status, String contentType) {
            return new Head(status, "").with("content-type", contentType);
        }

        public Head with(String name, String value) {
            return with(more -> more.accept(name, value));
        }

        private Head with(Consumer<BiConsumer<String, String>> source) {
            StringBuilder all = new StringBuilder(headers);
            source.accept((name, value) -> {
                // A line break would let text pose as a header.
                if (HttpHeaderValidationUtil.validateToken(name) >= 0 || !isPrintable(value)) {
                    throw new IllegalArgumentException("a header is one line of printable ASCII");
                }
                all.append(name).append(": ").append(value).append("\r\n");
            });
            return new Head(status, all.toString());
        }

        private static boolean isPrintable(String value) {
            for (int i = 0; i < value.length(); i++) {
                if (value.charAt(i) < ' ' || value.charAt(i) > '~') {
                    return false;
                }
            }
            return true;
        }
    }

    private final Head head;
    private final byte[] body;

    /** The caller must not change the body afterwards. */
    public Response(Head head, byte[] body) {
        this.head = head;
        this.body = body;
    }

    public static Response text(HttpResponseStatus status, String text) {
        return new Response(Head.of(status, "text/plain; charset=utf-8"), text.getBytes(UTF_8));
    }

    public Response withHeader(String name, String value) {
        return new Response(head.with(name, value), body);
    }

    /** Adds each name and value that {@code source} gives. */
    public Response withHeaders(Consumer<BiConsumer<String, String>> source) {
        return new Response(head.with(source), body);
    }

    public HttpResponseStatus status() {
        return head.status;
    }

    public Response withStatus(HttpResponseStatus status) {
        return new Response(new Head(status, head.headers), body);
    }

    void writeTo(ByteBuf out, Framing framing) {
        out.writeBytes(framing.header == null ? head.upToLength : head.with("connection", framing.header).upToLength);
        writeDigits(out, body.length);
        out.writeBytes(END_OF_HEAD);
        if (framing.withBody) {
            out.writeBytes(body);
        }
    }

    private static void writeDigits(ByteBuf out, int number) {
        if (number >= 10) {
            writeDigits(out, number / 10);
        }
        out.writeByte('0' + number % 10);
    }
}
