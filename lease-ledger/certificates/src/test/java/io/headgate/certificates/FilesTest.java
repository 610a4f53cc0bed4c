package io.headgate.certificates;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headgate.model.StartupException;
import io.headgate.tls.BearerToken;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.SecretFile;
import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the authority writes, and how it is read. */
class FilesTest {
    private static final Grantee AGENT =
            new Grantee(new CertifiedName("agent", "a", "eu"), List.of("*.eu.example", "10.0.0.1"));
    private static final Duration DAY = Duration.ofDays(1);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    @TempDir
    Path root;

    private Authority authority;
    private TlsFiles files;

    @BeforeEach
    void issue() {
        authority = Authority.create(root.resolve("ca"));
        authority.issue(AGENT, DAY, root.resolve("a"));
        files = TlsFiles.in(root.resolve("a"));
    }

    @Test
    void onlyItsOwnerCanReadAKey() throws IOException {
        for (Path key : List.of(files.key(), root.resolve("ca/ca.key"))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
                    .isEqualTo("rw-------");
        }
        assertThat(root.resolve("a").toFile().list()).containsExactlyInAnyOrder("ca.crt", "tls.crt", "tls.key");
    }

    @Test
    void aCertificateReadsBackAsItWasAskedForAndNeverOutlastsItsAuthority() {
        assertThat(Grantee.of(files.certificate())).isEqualTo(AGENT);
        assertThat(authority.issue(AGENT, Authority.LIFETIME.multipliedBy(2), root.resolve("a")))
                .isBeforeOrEqualTo(Instant.now().plus(Authority.LIFETIME));
    }

    @Test
    void anAgentsCertificateDoesNotPassForACoordinators() throws Exception {
        X509Certificate[] chain =
                SecretFile.read(files.certificate()).certificates().toArray(X509Certificate[]::new);
        Tls tls = new Tls(files);
        ((X509TrustManager) tls.trustManager(Tls.Trust.ANY_CLIENT)).checkServerTrusted(chain, "UNKNOWN");
        assertThatThrownBy(() -> ((X509TrustManager) tls.trustManager(Tls.Trust.COORDINATOR_OR_PROXY))
                        .checkServerTrusted(chain, "UNKNOWN"))
                .hasMessage("the certificate is not a coordinator's");
    }

    @Test
    void filesSavedOnWindowsAreRead() throws IOException {
        Instant expiry = new Tls(files).expiry();
        for (Path file : List.of(files.ca(), files.certificate(), files.key())) {
            Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));
        }
        assertThat(new Tls(files).expiry()).isEqualTo(expiry);
    }

    @Test
    void aWrongFileIsNamedAndNotQuoted() {
        assertRefused(new TlsFiles(files.key(), null, null), files.key() + ": not a certificate in PEM form");
        assertRefused(new TlsFiles(files.ca(), files.certificate(), files.ca()), files.ca() + ": not an unencrypted");
        assertRefused(new TlsFiles(files.ca(), files.certificate(), root.resolve("ca/ca.key")), ": not the key of ");
        assertRefused(TlsFiles.in(root), root.resolve("ca.crt") + ": no such file");
        authority.issue(AGENT, Duration.ofMinutes(-1), root.resolve("a"));
        assertRefused(files, files.certificate() + ": valid only from");
    }

    @Test
    void aRenewalThatIsHalfDoneLeavesTheOldPairInUse() throws IOException {
        Tls tls = new Tls(files);
        Instant before = tls.expiry();
        authority.issue(AGENT, DAY.multipliedBy(2), root.resolve("b"));
        Files.write(files.certificate(), Files.readAllBytes(root.resolve("b/tls.crt")));
        await().atMost(PATIENCE).during(Duration.ofMillis(1_200)).until(tls::expiry, before::equals);
        Files.write(files.key(), Files.readAllBytes(root.resolve("b/tls.key")));
        await().atMost(PATIENCE).until(tls::expiry, before::isBefore);
    }

    @Test
    void aTokenFileIsReadAgainAndItsSecretIsNeverShown() throws IOException {
        Path file = Files.writeString(root.resolve("token"), "\uFEFFfirst\r\n");
        BearerToken token = BearerToken.in(file);
        assertThat(token.header()).isEqualTo("Bearer first");
        Files.writeString(file, "second\n");
        await().atMost(PATIENCE).until(token::header, "Bearer second"::equals);
        assertThatThrownBy(() -> BearerToken.of("two secrets"))
                .isInstanceOf(StartupException.class)
                .hasMessageNotContaining("secrets");
    }

    private static void assertRefused(TlsFiles files, String words) {
        assertThatThrownBy(() -> new Tls(files))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("BEGIN");
    }
}
