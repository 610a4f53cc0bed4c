package io.headgate.tls;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Has the JDK check a chain and its host name against the latest authorities, and then checks whom it names. */
final class CurrentTrust extends X509ExtendedTrustManager {
    private final Supplier<X509ExtendedTrustManager> authorities;
    private final Tls.Trust trust;

    CurrentTrust(Supplier<X509ExtendedTrustManager> authorities, Tls.Trust trust) {
        this.authorities = authorities;
        this.trust = trust;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        authorities.get().checkClientTrusted(chain, type, engine);
        checkName(chain);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        authorities.get().checkClientTrusted(chain, type, socket);
        checkName(chain);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        authorities.get().checkClientTrusted(chain, type);
        checkName(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        authorities.get().checkServerTrusted(chain, type, engine);
        checkName(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        authorities.get().checkServerTrusted(chain, type, socket);
        checkName(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        authorities.get().checkServerTrusted(chain, type);
        checkName(chain);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.get().getAcceptedIssuers();
    }

    private void checkName(X509Certificate[] chain) throws CertificateException {
        CertifiedName name = CertifiedName.in(chain[0]);
        boolean accepted = switch (trust) {
            case ANY_CLIENT -> true;
            case COORDINATOR -> name != null && name.isCoordinator();
            case COORDINATOR_OR_PROXY -> name == null || name.isCoordinator();
        };
        if (!accepted) {
            throw new CertificateException("the certificate is not a coordinator's");
        }
    }
}
