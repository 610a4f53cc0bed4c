package io.headgate.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Gives each handshake the latest key. A handshake asks for the key and the chain separately, so each pair has an
 * alias of its own, and the one before is kept. A client shows its certificate whichever authorities the server names,
 * so that a stranger's fails plainly. Any thread may call it.
 */
final class CurrentKey extends X509ExtendedKeyManager {
    private final Supplier<OwnKey> source;
    private OwnKey latest;
    private OwnKey previous;
    private long generation;

    CurrentKey(Supplier<OwnKey> source) {
        this.source = source;
        this.latest = source.get();
        this.previous = latest;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
        if (engine.getHandshakeSession() != null) {
            // A resumed session would go on using both sides' old certificates.
            engine.getHandshakeSession().invalidate();
        }
        return alias(type);
    }

    @Override
    public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
        return alias(type);
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
        return alias(types);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
        return alias(types);
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
        return Stream.of(type).map(this::alias).filter(Objects::nonNull).toArray(String[]::new);
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
        return getServerAliases(type, issuers);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return named(alias).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return named(alias).key();
    }

    private synchronized @Nullable String alias(String... types) {
        OwnKey now = source.get();
        if (!now.equals(latest)) {
            previous = latest;
            latest = now;
            generation++;
        }
        return Stream.of(types).anyMatch(now.key().getAlgorithm()::equals) ? Long.toString(generation) : null;
    }

    private synchronized OwnKey named(String alias) {
        return alias.equals(Long.toString(generation)) ? latest : previous;
    }
}
