package io.headgate.tls;

import io.headgate.model.StartupException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** One process's authorities and its own certificate, as its files have them now. Any thread may call it. */
public final class Tls {
    /** Which certificates of the authorities will do. */
    public enum Trust {
        ANY_CLIENT,
        COORDINATOR,
        /** An agent with a certificate for the same host must not pose as the coordinator and collect tokens. */
        COORDINATOR_OR_PROXY
    }

    private final TlsFiles files;
    private final Supplier<X509ExtendedTrustManager> authorities;
    private final @Nullable Supplier<OwnKey> own;

    /** Throws {@link StartupException} if a file is unusable. */
    public Tls(TlsFiles files) {
        this.files = files;
        authorities = new Reloading<>(List.of(files.ca()), read -> trusting(read.get(0)));
        own = files.certificate() == null || files.key() == null
                ? null
                : new Reloading<>(
                        List.of(files.certificate(), files.key()), read -> new OwnKey(read.get(0), read.get(1)));
    }

    public boolean hasCertificate() {
        return own != null;
    }

    /** Only if it {@link #hasCertificate}. */
    public KeyManager keyManager() {
        return new CurrentKey(Objects.requireNonNull(own));
    }

    public TrustManager trustManager(Trust trust) {
        return new CurrentTrust(authorities, trust);
    }

    /** Only if it {@link #hasCertificate}. */
    public Instant expiry() {
        return ownChain().get(0).getNotAfter().toInstant();
    }

    /** Throws {@link StartupException} unless a coordinator with the same authorities would take this one for a peer. */
    public void checkIsCoordinator() {
        if (own == null) {
            throw new StartupException("a coordinator needs its own certificate and key as well as --ca");
        }
        X509Certificate[] chain = ownChain().toArray(X509Certificate[]::new);
        try {
            new CurrentTrust(authorities, Trust.COORDINATOR).checkClientTrusted(chain, "UNKNOWN");
        } catch (CertificateException e) {
            throw new StartupException(
                    files.certificate() + ": not a coordinator's certificate from an authority in " + files.ca(), e);
        }
    }

    /** The client of a finished handshake, or null if it showed no certificate. */
    public @Nullable Peer peer(SSLSession session) {
        try {
            return new Peer(
                    Arrays.stream(session.getPeerCertificates())
                            .map(X509Certificate.class::cast)
                            .toArray(X509Certificate[]::new),
                    authorities);
        } catch (SSLPeerUnverifiedException e) {
            return null;
        }
    }

    private List<X509Certificate> ownChain() {
        return Objects.requireNonNull(own).get().chain();
    }

    private static X509ExtendedTrustManager trusting(SecretFile bundle) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate authority : bundle.certificates()) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new StartupException(bundle + ": cannot be used: " + e.getMessage(), e);
        }
    }
}
