package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.tls.CertifiedName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CertsCommandTest {
    @TempDir
    Path folder;

    @Test
    void createTakesACoordinatorsPeersAndRenewKeepsWhatItNamed() throws IOException {
        run("certs create --peers c1=10.0.0.1:7461,c2=[fd00::2]:7461,c3=c3.example --hosts lb.example --regions eu")
                .succeeded();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("ca", "c1", "c2", "c3", "agent-eu", "admin");
        Path certificate = folder.resolve("c1/tls.crt");
        Grantee named = Grantee.of(certificate);
        assertThat(named.hosts()).contains("10.0.0.1", "lb.example", "localhost");
        String before = Files.readString(certificate);

        run("certs renew c1 c2").succeeded();

        assertThat(Files.readString(certificate)).isNotEqualTo(before);
        assertThat(Grantee.of(certificate)).isEqualTo(named);
    }

    @Test
    void nothingThatExistsIsOverwritten() throws IOException {
        run("certs create --peers c1=localhost").succeeded();
        String key = Files.readString(folder.resolve("ca/ca.key"));

        assertThat(run("certs create --peers c2=localhost --admin ada").err()).contains("already holds an authority");
        assertThat(run("certs issue admin --role viewer").err()).contains("exists already");
        assertThat(run("certs issue ca --role viewer").err()).contains("would be used twice");

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("ca", "c1", "admin");
        assertThat(folder.resolve("ca/ca.key")).hasContent(key);
    }

    @Test
    void aCoordinatorWhoseCertificateLacksItsHostSaysSo() throws IOException {
        Authority.create(folder.resolve("ca"))
                .issue(
                        new Grantee(CertifiedName.coordinator("c1"), List.of("elsewhere.example")),
                        Duration.ofDays(1),
                        folder.resolve("c1"));
        try (ServerSocket absent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Program node = Program.headgate(
                        folder,
                        "coordinator --id c1 --data-dir data --tls-dir c1 --listen 127.0.0.1:0 --http 127.0.0.1:0"
                                + " --peers c1=127.0.0.1:" + freePort() + ",c2=127.0.0.1:" + absent.getLocalPort())) {
            assertThat(node.awaitOutput("TLS to c1 at \\S+ fails: (.*)\n"))
                    .contains("No subject alternative names matching");
        }
    }

    /** Below the range that the kernel hands out, so that no outgoing connection takes it first. */
    private static int freePort() {
        for (int port = 28_000 + new Random().nextInt(2_000); ; port++) {
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                assertThat(port).isLessThan(32_000);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            certs create --peers c1                           | 'c1' is not ID=HOST
            certs create --peers c1=a,c2=https://b            | 'https://b' is not a host name
            certs create --peers c1=a,C1=b                    | would be used twice
            certs create --peers ../c1=a                      | starts with a letter or digit
            certs create --peers c1=a --valid-for 0           | --valid-for must be from 1m
            certs issue x --role agent                        | an agent needs its region
            certs issue x --role root                         | the role is one of coordinator, admin
            certs issue x --role admin --hosts a              | only a coordinator or an agent has hosts
            certs issue x --role admin                        | ca.crt: no such file
            certs renew x                                     | tls.crt: no such file
            policy list --tls-cert a --tls-key b              | need --ca
            policy list --ca a --tls-key b                    | must be given together
            policy list --token s3cret --token-file b         | not both
            policy list --token s3cret --coordinators 0.0.0.0:1 | is not sent to 0.0.0.0:1 without TLS
            agent --region eu --http 0.0.0.0:0                | or --trust-http-network
            agent --region eu --http 127.0.0.1:0 --max-policy-age 1ms | age
            dev --http 0.0.0.0:0                              | use a loopback address
            """)
    void badInputGetsOneLineAndWritesNothing(String args, String message) {
        Run run = run(args);

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.err()).contains(message).hasLineCount(1).doesNotContain("s3cret");
        assertThat(folder).isEmptyDirectory();
    }

    private Run run(String args) {
        return Run.with(Map.of("HEADGATE_CERTS_DIR", folder.toString()), "", args.split(" "));
    }
}
