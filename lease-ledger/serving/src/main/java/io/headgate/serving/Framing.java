package io.headgate.serving;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import org.jspecify.annotations.Nullable;

/** What a request implies for the form of its response, and for the connection afterwards. */
final class Framing {
    private static final Framing USUAL = new Framing(null, true, false);
    static final Framing CLOSING = new Framing("close", true, true);

    /** The value of the Connection header, if one is needed. */
    final @Nullable String header;

    final boolean withBody;
    final boolean closes;

    private Framing(@Nullable String header, boolean withBody, boolean closes) {
        this.header = header;
        this.withBody = withBody;
        this.closes = closes;
    }

    static Framing of(HttpRequest request) {
        boolean withBody = !request.method().equals(HttpMethod.HEAD);
        if (!HttpUtil.isKeepAlive(request)) {
            return new Framing("close", withBody, true);
        }
        if (!request.protocolVersion().isKeepAliveDefault()) {
            return new Framing("keep-alive", withBody, false);
        }
        return withBody ? USUAL : new Framing(null, false, false);
    }
}
