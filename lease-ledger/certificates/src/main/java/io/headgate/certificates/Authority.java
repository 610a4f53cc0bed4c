package io.headgate.certificates;

import io.headgate.model.StartupException;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.OwnKey;
import io.headgate.tls.SecretFile;
import io.headgate.tls.TlsFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;

/** A cluster's certificate authority, kept in a folder. A file that cannot be used is a {@link StartupException}. */
public final class Authority {
    public static final String KEY = "ca.key";
    public static final Duration LIFETIME = Duration.ofDays(3650);

    /** A new certificate must already be good on a machine whose clock is behind. */
    private static final Duration BACKDATING = Duration.ofHours(1);

    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretFile bundle;
    private final OwnKey own;

    private Authority(Path folder) {
        bundle = SecretFile.read(folder.resolve(TlsFiles.CA));
        own = new OwnKey(bundle, SecretFile.read(folder.resolve(KEY)));
    }

    public static Authority open(Path folder) {
        return new Authority(folder);
    }

    public static Authority create(Path folder) {
        if (Files.exists(folder.resolve(KEY))) {
            throw new StartupException(folder + " already holds an authority");
        }
        // Two authorities are trusted at once while one replaces the other, so their names differ.
        X500Principal name =
                new X500Principal("CN=Headgate CA " + HexFormat.of().toHexDigits(RANDOM.nextInt()));
        try {
            KeyPair pair = newPair();
            X509v3CertificateBuilder certificate = draft(
                            name, name, pair.getPublic(), Instant.now().plus(LIFETIME))
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
            PemFolder files = new PemFolder(folder);
            files.writeCertificate(TlsFiles.CA, signed(certificate, "SHA256withECDSA", pair.getPrivate()));
            files.writeKey(KEY, pair.getPrivate());
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw PemFolder.cannotWrite(folder, e);
        }
        return open(folder);
    }

    /**
     * Writes a new key, its certificate and the authorities' bundle into a folder, over any that are there.
     *
     * @return when it expires, which is no later than the authority does
     */
    public Instant issue(Grantee grantee, Duration lifetime, Path folder) {
        CertifiedName name = grantee.name();
        List<String> hosts = grantee.hosts();
        X509Certificate issuer = own.chain().get(0);
        Instant wanted = Instant.now().plus(lifetime);
        Instant latest = issuer.getNotAfter().toInstant();
        Instant expiry = wanted.isBefore(latest) ? wanted : latest;
        try {
            KeyPair pair = newPair();
            // No common name, which a client may take for a host name.
            X500Principal subject = new X500Principal("OU=" + name.name() + ", O=Headgate " + name.role());
            X509v3CertificateBuilder certificate = draft(
                            issuer.getSubjectX500Principal(), subject, pair.getPublic(), expiry)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(Extension.extendedKeyUsage, false, purposes(hosts))
                    .addExtension(Extension.subjectAlternativeName, false, alternativeNames(name, hosts))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(issuer.getPublicKey()));
            PemFolder files = new PemFolder(folder);
            files.write(TlsFiles.CA, bundle.text());
            files.writeKey(TlsFiles.KEY, pair.getPrivate());
            files.writeCertificate(TlsFiles.CERTIFICATE, signed(certificate, own.signatureAlgorithm(), own.key()));
        } catch (IOException | GeneralSecurityException | OperatorCreationException e) {
            throw PemFolder.cannotWrite(folder, e);
        }
        return expiry;
    }

    private static X509v3CertificateBuilder draft(
            X500Principal issuer, X500Principal subject, PublicKey key, Instant expiry)
            throws IOException, GeneralSecurityException {
        Date start = Date.from(Instant.now().minus(BACKDATING));
        return new JcaX509v3CertificateBuilder(
                        issuer, new BigInteger(127, RANDOM), start, Date.from(expiry), subject, key)
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
    }

    private static byte[] signed(X509v3CertificateBuilder certificate, String algorithm, PrivateKey key)
            throws IOException, OperatorCreationException {
        return certificate
                .build(new JcaContentSignerBuilder(algorithm).build(key))
                .getEncoded();
    }

    private static ExtendedKeyUsage purposes(List<String> hosts) {
        return hosts.isEmpty()
                ? new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth)
                : new ExtendedKeyUsage(
                        new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth});
    }

    private static GeneralNames alternativeNames(CertifiedName name, List<String> hosts) {
        return new GeneralNames(Stream.concat(
                        Stream.of(new GeneralName(GeneralName.uniformResourceIdentifier, name.uri())),
                        hosts.stream()
                                .map(host -> new GeneralName(
                                        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host)))
                .toArray(GeneralName[]::new));
    }

    private static KeyPair newPair() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        return generator.generateKeyPair();
    }
}
