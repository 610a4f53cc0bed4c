package io.headgate.tls;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where one process's PEM files are. A client that has a token needs only the first.
 *
 * @param ca the authorities that it trusts
 * @param certificate its own, followed by any intermediates
 * @param key PKCS #8, not encrypted
 */
public record TlsFiles(
        Path ca, @Nullable Path certificate, @Nullable Path key) {
    public static final String CA = "ca.crt";
    public static final String CERTIFICATE = "tls.crt";
    public static final String KEY = "tls.key";

    public TlsFiles {
        if ((certificate == null) != (key == null)) {
            throw new IllegalArgumentException("a certificate and its private key must be given together");
        }
    }

    /** A folder as {@code headgate certs} writes it, or as Kubernetes mounts a TLS secret. */
    public static TlsFiles in(Path folder) {
        return new TlsFiles(folder.resolve(CA), folder.resolve(CERTIFICATE), folder.resolve(KEY));
    }

    public static TlsFiles trusting(Path ca) {
        return new TlsFiles(ca, null, null);
    }
}
