package io.headgate.agent.servlet;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.scripted.Manual;
import io.headgate.agent.scripted.Policies;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.scripted.ScriptedCoordinator.Manner;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's example in Tomcat. */
@Timeout(90)
final class RateLimitFilterTest {
    private static final Logger TOMCAT_LOG = Logger.getLogger("org.apache");

    private final HttpClient http = HttpClient.newHttpClient();
    private final BlockingQueue<AsyncContext> suspended = new LinkedBlockingQueue<>();
    private final ScriptedCoordinator coordinator = new ScriptedCoordinator()
            .lease(daily("credential", 2), 2)
            .lease(
                    Policies.atOnce("route", 1).toBuilder()
                            .match(Map.of("route", List.of("/export/*")))
                            .build(),
                    1);
    private final Tomcat tomcat = new Tomcat();

    @BeforeEach
    void start(@TempDir Path folder) throws Exception {
        TOMCAT_LOG.setLevel(Level.OFF);
        coordinator.manner = Manner.REFUSES;
        tomcat.setBaseDir(folder.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        context.addParameter("coordinators", coordinator.address().toString());
        context.addApplicationListener(RateLimits.class.getName());
        Tomcat.addServlet(context, "application", new Application()).setAsyncSupported(true);
        context.addServletMappingDecoded("/*", "application");
        tomcat.start();

        assertThat(get("/", "").statusCode()).isEqualTo(503);
        coordinator.manner = Manner.LEADS;
        await(() -> get("/", "probe").statusCode() == 200);
    }

    @AfterEach
    void stop() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
        coordinator.close();
    }

    @Test
    void theManualsExampleAdmitsAKeysBurstAndThenSaysWhenToRetry() throws Exception {
        Manual.assertShows("java-integrations.md", RateLimits.class);
        HttpResponse<String> first = get("/search", "k");
        assertThat(first.body()).isEqualTo("ok under credential");
        assertThat(first.headers().firstValue("ratelimit").orElseThrow()).startsWith("\"credential\";r=1;t=");
        assertThat(get("/a//../search", "k").statusCode()).isEqualTo(400);
        assertThat(get("/search", "k").statusCode()).isEqualTo(200);

        HttpResponse<String> third = get("/search", "k");
        assertThat(third.statusCode()).isEqualTo(429);
        assertThat(third.headers().firstValueAsLong("retry-after").orElseThrow())
                .isBetween(86_000L, 87_000L);
        assertThat(get("/search", "another").statusCode()).isEqualTo(200);
    }

    @Test
    void aHoldEndsWhenTheServletReturnsOrThrows() throws Exception {
        assertThat(get("/export/1", "").statusCode()).isEqualTo(200);
        assertThat(get("/export/1?fail", "").statusCode()).isEqualTo(500);
        assertThat(get("/export/1", "").statusCode()).isEqualTo(200);
    }

    @Test
    void anAsynchronousRequestHoldsUntilItCompletesHoweverOftenItIsDispatched() throws Exception {
        CompletableFuture<HttpResponse<String>> slow =
                http.sendAsync(request("/export/1?suspend", ""), BodyHandlers.ofString());
        suspended.take().dispatch();
        AsyncContext again = suspended.take();
        HttpResponse<String> second = get("//export/%31", "");
        assertThat(second.statusCode()).isEqualTo(429);
        assertThat(second.headers().firstValueAsLong("retry-after")).isPresent();
        assertThat(second.headers().firstValue("ratelimit-policy"))
                .contains("\"route\";q=1;qu=\"concurrent-requests\"");

        again.complete();
        assertThat(slow.get().statusCode()).isEqualTo(200);
        await(() -> get("/export/1", "").statusCode() == 200);
    }

    private HttpResponse<String> get(String target, String key) throws Exception {
        return http.send(request(target, key), BodyHandlers.ofString());
    }

    private HttpRequest request(String target, String key) {
        return HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + target))
                .header("X-Api-Key", key)
                .build();
    }

    private final class Application extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            if (request.getParameter("fail") != null) {
                throw new IOException("as asked");
            } else if (request.getParameter("suspend") != null) {
                suspended.add(request.startAsync());
            } else {
                Decision decision = (Decision) request.getAttribute(RateLimitFilter.DECISION);
                response.getWriter().print(decision.reason().wireName() + " under " + decision.policyId());
            }
        }
    }
}
