package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import com.google.protobuf.util.Durations;
import com.google.protobuf.util.JsonFormat;
import io.envoyproxy.envoy.config.bootstrap.v3.Bootstrap;
import io.envoyproxy.envoy.config.core.v3.HeaderValue;
import io.envoyproxy.envoy.extensions.filters.http.ext_authz.v3.ExtAuthz;
import io.envoyproxy.envoy.extensions.filters.http.ext_authz.v3.HttpService;
import io.envoyproxy.envoy.extensions.filters.http.ratelimit.v3.RateLimit;
import io.envoyproxy.envoy.extensions.filters.http.router.v3.Router;
import io.envoyproxy.envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager;
import io.envoyproxy.envoy.extensions.upstreams.http.v3.HttpProtocolOptions;
import io.headgate.coordinator.json.Json;
import io.headgate.model.policy.Policy;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** The example configs, and folders of configs. */
class EnvoyFilesTest {
    private static final Path EXAMPLES = Path.of("../../docs/examples/gateways");

    @TempDir
    Path folder;

    @Test
    void theRateLimitExampleIsABootstrapWhoseTimeoutLeavesRoomForTheDefaultWait() throws Exception {
        RateLimit filter = firstFilter("envoy.yaml", RateLimit.class);

        assertThat(filter.getFailureModeDeny()).isTrue();
        assertThat(Durations.toNanos(filter.getTimeout()) * 2 / 3)
                .isGreaterThanOrEqualTo(Policy.DEFAULT_MAX_WAIT.toNanos());
        assertThat(Run.of(
                                "policy",
                                "import-envoy",
                                EXAMPLES.resolve("envoy-ratelimit.yaml").toString(),
                                "-o",
                                "json")
                        .succeeded()
                        .json("policies", 0, "descriptor", "domain"))
                .isEqualTo(filter.getDomain());
    }

    @Test
    void theRequestThatTheExtAuthzExampleDescribesIsLimited() throws Exception {
        HttpService service =
                firstFilter("envoy-ext-authz.yaml", ExtAuthz.class).getHttpService();
        Map<String, String> original = Map.of(
                "%REQ(:PATH)%",
                "/api/a?q=1",
                "%REQ(:METHOD)%",
                "PUT",
                "%REQ(:AUTHORITY)%",
                "shop.example",
                "%REQ(X-FORWARDED-FOR)%",
                "203.0.113.9");
        try (EnvoyCluster cluster = new EnvoyCluster(folder)) {
            cluster.apply(Files.readString(EXAMPLES.resolve("policies.yaml")).replace("2/minute", "2/day"));
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            URI.create(cluster.front.agent().httpUrl() + service.getPathPrefix() + "/api/a?q=1"))
                    .PUT(HttpRequest.BodyPublishers.noBody());
            for (HeaderValue header : service.getAuthorizationRequest().getHeadersToAddList()) {
                request.header(header.getKey(), original.get(header.getValue()));
            }

            for (int status : List.of(200, 200, 429)) {
                assertThat(HttpClient.newHttpClient()
                                .send(request.build(), HttpResponse.BodyHandlers.discarding())
                                .statusCode())
                        .isEqualTo(status);
            }
        }
    }

    @Test
    void aConfigMapsFolderIsReadOnce() throws IOException {
        Path version = Files.createDirectories(folder.resolve("..2027_01_04_10_00_00.1"));
        Files.copy(EXAMPLES.resolve("envoy-ratelimit.yaml"), version.resolve("edge.yaml"));
        Files.createSymbolicLink(folder.resolve("..data"), version.getFileName());
        Files.createSymbolicLink(folder.resolve("edge.yaml"), Path.of("..data/edge.yaml"));
        Files.writeString(folder.resolve("notes"), "domain: other");

        Run run = Run.of("policy", "import-envoy", folder.toString()).succeeded();

        assertThat(run.out())
                .isEqualTo(Run.of(
                                "policy",
                                "import-envoy",
                                folder.resolve("..data").toString())
                        .succeeded()
                        .out());
        assertThat(run.err()).hasLineCount(1).contains("notes: skipped");
    }

    /** The parser refuses a field, a type or a value that Envoy's API does not have. */
    @SuppressWarnings("unchecked")
    private static <T extends Message> T firstFilter(String example, Class<T> type) throws IOException {
        Object yaml =
                new Load(LoadSettings.builder().build()).loadFromString(Files.readString(EXAMPLES.resolve(example)));
        Bootstrap.Builder bootstrap = Bootstrap.newBuilder();
        JsonFormat.parser()
                .usingTypeRegistry(JsonFormat.TypeRegistry.newBuilder()
                        .add(List.of(
                                HttpConnectionManager.getDescriptor(),
                                RateLimit.getDescriptor(),
                                ExtAuthz.getDescriptor(),
                                Router.getDescriptor(),
                                HttpProtocolOptions.getDescriptor()))
                        .build())
                .merge(Json.compact((Map<String, Object>) yaml), bootstrap);
        return bootstrap
                .getStaticResources()
                .getListeners(0)
                .getFilterChains(0)
                .getFilters(0)
                .getTypedConfig()
                .unpack(HttpConnectionManager.class)
                .getHttpFilters(0)
                .getTypedConfig()
                .unpack(type);
    }
}
