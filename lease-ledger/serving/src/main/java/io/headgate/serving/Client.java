package io.headgate.serving;

import io.headgate.model.access.Credential;
import io.headgate.tls.Peer;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who is at the other end of one connection. A token that it repeats is hashed once, but what the hash stands for is
 * not kept, since the token may be revoked. The connection's event loop owns it.
 */
final class Client {
    private final Port port;
    private final InetAddress address;
    private @Nullable Peer peer;
    private @Nullable String lastHeader;
    private @Nullable Credential last;

    Client(Port port, InetAddress address) {
        this.port = port;
        this.address = address;
    }

    String address() {
        return NetUtil.toAddressString(address);
    }

    void shookHands(@Nullable Peer peer) {
        this.peer = peer;
        last = null;
    }

    boolean hasLostTrust() {
        return peer != null && !peer.isStillTrusted();
    }

    /** The header of a relayed request may be meant for the back end, so it must not hide the gateway's certificate. */
    Credential credential(HttpRequest request, boolean relayed) {
        boolean certified = relayed && peer != null && peer.identity() != null;
        String header = certified ? null : request.headers().get(HttpHeaderNames.AUTHORIZATION);
        if (last == null || !Objects.equals(header, lastHeader)) {
            last = port.credential(header, peer);
            lastHeader = header;
        }
        return last;
    }
}
