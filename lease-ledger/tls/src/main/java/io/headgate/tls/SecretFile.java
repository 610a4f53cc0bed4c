package io.headgate.tls;

import io.grpc.util.CertificateUtils;
import io.headgate.model.StartupException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;

/** What a small file held when it was read. Every failure is a {@link StartupException} that quotes none of it. */
public record SecretFile(Path path, String text) {
    private static final int MAX_BYTES = 1 << 20;

    public static SecretFile read(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new StartupException(path + ": larger than " + (MAX_BYTES >> 20) + " MiB");
            }
            return new SecretFile(path, new String(bytes, StandardCharsets.UTF_8).replaceFirst("^\uFEFF", ""));
        } catch (NoSuchFileException e) {
            throw new StartupException(path + ": no such file", e);
        } catch (AccessDeniedException e) {
            throw new StartupException(path + ": permission denied", e);
        } catch (IOException e) {
            throw new StartupException(path + ": cannot be read: " + e.getMessage(), e);
        }
    }

    /** At least one. */
    public List<X509Certificate> certificates() {
        try {
            List<X509Certificate> found = List.of(CertificateUtils.getX509Certificates(stream()));
            if (found.isEmpty()) {
                throw new CertificateException();
            }
            return found;
        } catch (CertificateException e) {
            throw new StartupException(path + ": not a certificate in PEM form");
        }
    }

    public PrivateKey privateKey() {
        try {
            return CertificateUtils.getPrivateKey(stream());
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new StartupException(path + ": not an unencrypted EC or RSA key in PKCS #8 PEM form;"
                    + " 'openssl pkcs8 -topk8 -nocrypt' converts other forms");
        }
    }

    @Override
    public String toString() {
        return path.toString();
    }

    private InputStream stream() {
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }
}
