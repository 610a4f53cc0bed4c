package io.headgate.serving;

import static io.headgate.serving.RawClient.request;
import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headgate.certificates.Authority;
import io.headgate.certificates.Grantee;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.access.TokenHash;
import io.headgate.tls.CertifiedName;
import io.headgate.tls.Tls;
import io.headgate.tls.TlsFiles;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(90)
final class SecuredListenerTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    @TempDir
    Path folder;

    private final List<AutoCloseable> open = new ArrayList<>();
    private Authority authority;
    private Tls own;
    private HttpListener listener;

    @BeforeEach
    void start() {
        authority = Authority.create(folder.resolve("ca"));
        own = issue(authority, "coordinator/c1");
        start(Caps.DEFAULT);
    }

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    @Test
    void withNoCredentialOnlyTheProbesAnswer() throws Exception {
        for (RawClient client : List.of(connect(anonymous()), connect(issue(authority, "coordinator/c2")))) {
            assertThat(client.get("/healthz").status()).isEqualTo(200);
            assertThat(client.get("/readyz").status()).isEqualTo(200);
            assertThat(client.get("/metrics").status()).isEqualTo(401);
            assertThat(client.get("/who").status()).isEqualTo(401);
            assertThat(client.get("/who").headers()).containsEntry("www-authenticate", "Bearer");
        }
    }

    @Test
    void eachRequestOnAConnectionHasItsOwnTokenOrElseTheCertificate() throws Exception {
        RawClient client = connect(issue(authority, "owner/olga/search"));
        for (String token : List.of("first", "first", "second")) {
            assertThat(who(client, "bearer " + token).body())
                    .contains(TokenHash.of(token).hex());
        }
        assertThat(client.get("/who").body()).contains("name=olga, role=OWNER, subject=search");
        assertThat(who(client, "Basic b2xnYQ==").status()).isEqualTo(401);
        assertThat(client.get("/metrics").status()).isEqualTo(200);
    }

    @Test
    void aCertificateOfAnotherAuthorityOrNoTlsAtAllGetsNoAnswer() {
        Tls stranger = issue(Authority.create(folder.resolve("other")), "admin/eve");
        assertThatIOException().isThrownBy(() -> connect(stranger).get("/healthz"));
        assertThatIOException().isThrownBy(() -> {
            try (RawClient plain = new RawClient(listener.address())) {
                plain.get("/healthz");
            }
        });
    }

    @Test
    void aPageOfAnotherSiteCannotUseABrowsersCertificate() throws Exception {
        RawClient client = connect(issue(authority, "admin/ada"));
        String from = "GET /who HTTP/1.1\r\nHost: c1.example\r\nOrigin: https://%s\r\n\r\n";
        assertThat(client.send(from.formatted("a.example")).read().status()).isEqualTo(403);
        assertThat(client.send(from.formatted("c1.example")).read().status()).isEqualTo(200);
    }

    @Test
    void aRenewedCertificateIsShownEvenToAClientThatWouldResumeItsSession() throws Exception {
        SSLContext client = context(anonymous());
        Object before = shownTo(client);
        issue(authority, "coordinator/c1");
        await().atMost(PATIENCE).until(() -> !shownTo(client).equals(before));
    }

    @Test
    void aConnectionIsClosedOnceItsAuthorityIsDropped() throws Exception {
        RawClient client = connect(issue(authority, "admin/ada"));
        assertThat(client.get("/who").status()).isEqualTo(200);
        Authority.create(folder.resolve("newer"));
        Files.write(folder.resolve("coordinator/c1/ca.crt"), Files.readAllBytes(folder.resolve("newer/ca.crt")));
        assertThat(client.isClosedByServer()).isTrue();
    }

    @Test
    void pipelinedRequestsGoOnAfterBackPressure() throws Exception {
        start(new Caps(100, 10, 2, PATIENCE, PATIENCE));
        RawClient client =
                connect(issue(authority, "admin/ada")).send(request("/later").repeat(20));
        for (int i = 0; i < 20; i++) {
            assertThat(client.read().body()).isEqualTo("late");
        }
        assertThat(client.send("POST / HTTP/1.1\r\nContent-Length: 101\r\n\r\n")
                        .read()
                        .status())
                .isEqualTo(413);
        assertThat(client.isClosedByServer()).isTrue();
    }

    @Test
    void aClientThatNeverShakesHandsIsClosed() throws Exception {
        start(new Caps(100, 10, 2, Duration.ofMillis(100), PATIENCE));
        try (Socket silent = new Socket(ANY_PORT.host(), listener.address().port())) {
            silent.setSoTimeout(30_000);
            silent.getInputStream().readAllBytes();
            assertThat(silent.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aHandshakePastTheCapIsRefusedUntilOneEnds() throws Exception {
        start(new Caps(100, 10_000, 2, Duration.ofMinutes(5), PATIENCE));
        Socket silent = null;
        for (int i = 0; i < Caps.MAX_HANDSHAKES; i++) {
            silent = new Socket(ANY_PORT.host(), listener.address().port());
            open.add(silent);
        }
        assertThatIOException().isThrownBy(() -> connect(anonymous()).get("/healthz"));
        silent.close();
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> connect(anonymous()).get("/healthz").status() == 200);
    }

    @Test
    void beyondLoopbackAPortNeedsACertificateOrTheFlag() {
        Endpoint everywhere = new Endpoint("0.0.0.0", 80);
        assertThatThrownBy(() -> Port.of(everywhere, anonymous(), false, "--trust-it"))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("0.0.0.0:80 is beyond loopback")
                .hasMessageContaining("--trust-it");
        assertThat(Port.of(everywhere, own, false, "--trust-it").tls()).isSameAs(own);
        assertThat(Port.of(everywhere, own, true, "--trust-it").tls()).isNull();
    }

    private void start(Caps caps) {
        listener = HttpListener.on(
                        Port.of(ANY_PORT, own, false, ""), new PrometheusMeterRegistry(PrometheusConfig.DEFAULT))
                .caps(caps)
                .route(new Route(
                        GET, "/who", call -> Response.text(OK, call.credential().toString())))
                .route(new Route(
                        GET,
                        "/later",
                        call -> new Answer.Later(CompletableFuture.supplyAsync(() -> Response.text(OK, "late")))))
                .start();
        open.add(listener);
    }

    private static RawClient.Reply who(RawClient client, String authorization) throws IOException {
        return client.send("GET /who HTTP/1.1\r\nAuthorization: " + authorization + "\r\n\r\n")
                .read();
    }

    private Object shownTo(SSLContext context) throws IOException {
        try (SSLSocket socket = socket(context)) {
            new RawClient(socket).get("/healthz");
            return socket.getSession().getPeerCertificates()[0];
        }
    }

    private RawClient connect(Tls tls) throws IOException, GeneralSecurityException {
        RawClient client = new RawClient(socket(context(tls)));
        open.add(client);
        return client;
    }

    private SSLSocket socket(SSLContext context) throws IOException {
        return (SSLSocket) context.getSocketFactory()
                .createSocket(ANY_PORT.host(), listener.address().port());
    }

    private SSLContext context(Tls tls) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                tls.hasCertificate() ? new KeyManager[] {tls.keyManager()} : null,
                new TrustManager[] {anonymous().trustManager(Tls.Trust.COORDINATOR)},
                null);
        return context;
    }

    private Tls anonymous() {
        return new Tls(TlsFiles.trusting(folder.resolve("ca/ca.crt")));
    }

    private Tls issue(Authority issuer, String name) {
        issuer.issue(
                new Grantee(CertifiedName.parse("headgate://" + name), List.of(ANY_PORT.host())),
                Duration.ofDays(1),
                folder.resolve(name));
        return new Tls(TlsFiles.in(folder.resolve(name)));
    }
}
