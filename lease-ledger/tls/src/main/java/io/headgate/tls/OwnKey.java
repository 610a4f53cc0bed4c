package io.headgate.tls;

import io.headgate.model.StartupException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;

/** A certificate chain that is valid now, and the private key that goes with it. */
public final class OwnKey {
    private final List<X509Certificate> chain;
    private final PrivateKey key;

    /** Throws {@link StartupException} unless the files hold such a pair. */
    public OwnKey(SecretFile certificateFile, SecretFile keyFile) {
        chain = certificateFile.certificates();
        key = keyFile.privateKey();
        X509Certificate own = chain.get(0);
        try {
            own.checkValidity();
        } catch (CertificateException e) {
            throw new StartupException(
                    certificateFile + ": valid only from " + own.getNotBefore().toInstant() + " to "
                            + own.getNotAfter().toInstant(),
                    e);
        }
        if (!signsFor(own)) {
            throw new StartupException(keyFile + ": not the key of " + certificateFile);
        }
    }

    public List<X509Certificate> chain() {
        return chain;
    }

    public PrivateKey key() {
        return key;
    }

    public String signatureAlgorithm() {
        return key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA";
    }

    private boolean signsFor(X509Certificate certificate) {
        try {
            Signature signature = Signature.getInstance(signatureAlgorithm());
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }
}
