package io.headgate.serving;

import io.headgate.model.access.Credential;
import io.headgate.tls.Peer;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who is at the other end of one connection. A token that it repeats is hashed once, but what the hash stands for is
 * not kept, since the token may be revoked. The connection's event loop owns it.
 */
final class Client {
    private final Port port;
    private @Nullable Peer peer;
    private @Nullable String lastHeader;
    private @Nullable Credential last;

    Client(Port port) {
        this.port = port;
    }

    void shookHands(@Nullable Peer peer) {
        this.peer = peer;
        last = null;
    }

    boolean hasLostTrust() {
        return peer != null && !peer.isStillTrusted();
    }

    Credential credential(HttpRequest request) {
        String header = request.headers().get(HttpHeaderNames.AUTHORIZATION);
        if (last == null || !Objects.equals(header, lastHeader)) {
            last = port.credential(header, peer);
            lastHeader = header;
        }
        return last;
    }
}
