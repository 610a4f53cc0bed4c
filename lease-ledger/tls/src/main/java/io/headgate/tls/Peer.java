package io.headgate.tls;

import io.headgate.model.access.Identity;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** A client that showed a good certificate in its handshake. One thread at a time may call it. */
public final class Peer {
    private final X509Certificate[] chain;
    private final Supplier<X509ExtendedTrustManager> authorities;
    private @Nullable X509ExtendedTrustManager checkedAgainst;

    Peer(X509Certificate[] chain, Supplier<X509ExtendedTrustManager> authorities) {
        this.chain = chain;
        this.authorities = authorities;
    }

    /** Null if the certificate gives its holder no role. */
    public @Nullable Identity identity() {
        CertifiedName name = CertifiedName.in(chain[0]);
        return name == null ? null : name.identity();
    }

    /** False once the certificate has expired or its authority has been dropped, which a connection may outlast. */
    public boolean isStillTrusted() {
        X509ExtendedTrustManager latest = authorities.get();
        try {
            chain[0].checkValidity();
            if (!latest.equals(checkedAgainst)) {
                latest.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
                checkedAgainst = latest;
            }
            return true;
        } catch (CertificateException e) {
            return false;
        }
    }
}
