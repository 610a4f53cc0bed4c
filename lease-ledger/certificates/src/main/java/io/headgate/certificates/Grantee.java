package io.headgate.certificates;

import io.headgate.model.StartupException;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.SecretFile;
import java.nio.file.Path;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.util.IPAddress;

/**
 * Whom a certificate is for.
 *
 * @param hosts the names and addresses at which it is dialled, and none for a client
 */
public record Grantee(CertifiedName name, List<String> hosts) {
    private static final Pattern HOST_NAME =
            Pattern.compile("(?=.{1,253}$)(\\*\\.)?[A-Za-z0-9][A-Za-z0-9-]*(\\.[A-Za-z0-9][A-Za-z0-9-]*)*");

    public Grantee {
        hosts = List.copyOf(hosts);
        for (String host : hosts) {
            if (!IPAddress.isValid(host) && !HOST_NAME.matcher(host).matches()) {
                throw new IllegalArgumentException(
                        "'" + host + "' is not a host name or an IP address, without a port");
            }
        }
    }

    /** The grantee of the certificate in a file, which may have expired. Throws {@link StartupException}. */
    public static Grantee of(Path file) {
        X509Certificate certificate = SecretFile.read(file).certificates().get(0);
        CertifiedName name = CertifiedName.in(certificate);
        if (name == null) {
            throw new StartupException(file + ": names no role");
        }
        try {
            return new Grantee(
                    name,
                    certificate.getSubjectAlternativeNames().stream()
                            .filter(each -> each.get(0).equals(GeneralName.dNSName)
                                    || each.get(0).equals(GeneralName.iPAddress))
                            .map(each -> String.valueOf(each.get(1)).replaceFirst("^(0:){7}1$", "::1"))
                            .toList());
        } catch (CertificateParsingException | IllegalArgumentException e) {
            throw new StartupException(file + ": its host names cannot be read", e);
        }
    }
}
