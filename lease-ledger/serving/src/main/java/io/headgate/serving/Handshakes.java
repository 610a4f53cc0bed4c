package io.headgate.serving;

import io.headgate.model.StartupException;
import io.headgate.tls.Tls;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLException;

/** Starts TLS on a listener's connections, a bounded number at a time. All event loops share it. */
final class Handshakes {
    private final Tls tls;
    private final Duration timeout;
    private final SslContext context;
    private final Semaphore free = new Semaphore(Caps.MAX_HANDSHAKES);

    Handshakes(Tls tls, Duration timeout) {
        this.tls = tls;
        this.timeout = timeout;
        try {
            context = SslContextBuilder.forServer(tls.keyManager())
                    .trustManager(tls.trustManager(Tls.Trust.ANY_CLIENT))
                    .clientAuth(ClientAuth.OPTIONAL)
                    .sslProvider(SslProvider.JDK)
                    .build();
        } catch (SSLException e) {
            throw new StartupException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    /** Returns false if too many are under way. */
    boolean begin(Channel channel, Client client) {
        if (!free.tryAcquire()) {
            return false;
        }
        SslHandler handler = context.newHandler(channel.alloc());
        handler.setHandshakeTimeoutMillis(timeout.toMillis());
        handler.handshakeFuture().addListener(done -> {
            free.release();
            client.shookHands(done.isSuccess() ? tls.peer(handler.engine().getSession()) : null);
        });
        channel.pipeline().addLast(handler);
        return true;
    }
}
