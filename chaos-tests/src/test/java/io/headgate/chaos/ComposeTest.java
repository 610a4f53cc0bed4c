package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.ContainerHosts;
import io.headgate.chaos.cluster.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** Builds the Dockerfile, and uses docker-compose.yml as docs/containers.md tells a user to. */
@ExtendWith(NeedsContainers.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ComposeTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path FOLDER = Path.of("target", "runs", "ComposeTest").toAbsolutePath();
    private static final List<String> COORDINATORS = List.of("c1", "c2", "c3");
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);

    /** Ports 27471 to 27492, which leaves the usual ones to a cluster that the user is running. */
    private static final String PORT_PREFIX = "274";

    private static String token;

    @BeforeAll
    static void buildAndStart() throws IOException {
        Files.createDirectories(FOLDER);
        compose("build", "--force-rm");
        up();
        Files.writeString(FOLDER.resolve("ca.crt"), admin("cat", "ca.crt"));
        token = admin("cat", "caller.token").strip();
    }

    @AfterAll
    static void removeEverything() throws IOException {
        try {
            Files.writeString(FOLDER.resolve("compose.log"), compose("logs", "--no-color"));
        } finally {
            compose("down", "--volumes", "--timeout", "0");
        }
    }

    @Test
    @Order(1)
    void everyRegionDecidesForACallerAndForNobodyElse() {
        for (int region = 0; region < Cluster.REGIONS.size(); region++) {
            assertDecides(region, "paid-api");
            assertThat(decide(region, "not-a-token")).endsWith(" 401");
        }
        assertThat(curl("81/v1/policies")).endsWith(" 401");
    }

    @Test
    @Order(2)
    void nothingRunsAsRootOrIsPublishedBeyondLoopbackOrHoldsAnotherKey() throws IOException {
        int published = 0;
        for (JsonNode container : containers()) {
            assertThat(container.requiredAt("/Config/User").asText()).isEqualTo("10001:10001");
            for (String address : container.requiredAt("/NetworkSettings/Ports").findValuesAsText("HostIp")) {
                assertThat(address).isEqualTo("127.0.0.1");
                published++;
            }
        }
        assertThat(published).isGreaterThanOrEqualTo(2 * COORDINATORS.size() + Cluster.REGIONS.size());
        for (String service : List.of("c1", "eu", "admin")) {
            assertThat(compose(
                                    "exec",
                                    "-T",
                                    service,
                                    "find",
                                    "/etc/headgate",
                                    "/var/lib/headgate",
                                    "/volumes",
                                    "-name",
                                    "*.key")
                            .lines())
                    .containsExactly("/etc/headgate/tls/tls.key");
        }
    }

    @Test
    @Order(3)
    void theLedgerAndTheCredentialsOutliveTheContainers() {
        admin("sh", "-c", "sed s/paid-api/renamed/ /opt/headgate/example-policies.yaml | headgate policy apply -f -");
        admin("headgate", "policy", "delete", "paid-api");

        compose("down");
        up();

        assertDecides(0, "renamed");
        assertThat(admin("headgate", "policy", "list")).contains("renamed").doesNotContain("paid-api");
        assertThat(admin("headgate", "ledger", "verify")).startsWith("OK");
    }

    private static void up() {
        compose("up", "--detach", "--no-build");
        await("seven healthy services")
                .atMost(START_TIMEOUT)
                .pollInterval(Duration.ofSeconds(2))
                .untilAsserted(() -> assertThat(containers()
                                .valueStream()
                                .map(each -> each.at("/State/Health/Status").asText()))
                        .filteredOn("healthy"::equals)
                        .hasSize(COORDINATORS.size() + Cluster.REGIONS.size() + 1));
    }

    private static JsonNode containers() throws IOException {
        String ids =
                Shell.run("docker", "ps", "-aq", "--filter", "label=com.docker.compose.project=" + ContainerHosts.RUN);
        return new ObjectMapper()
                .readTree(Shell.run(Stream.concat(Stream.of("docker", "inspect"), ids.lines())
                        .toArray(String[]::new)));
    }

    /** A new token reaches the agents a moment after it is made, and leases after a start. */
    private static void assertDecides(int region, String policy) {
        await().atMost(Run.PATIENCE)
                .untilAsserted(() -> assertThat(decide(region, token))
                        .contains("\"policy_id\":\"" + policy + "\"")
                        .endsWith(" 200"));
    }

    private static String decide(int region, String bearer) {
        return curl("9" + region + "/v1/decisions", "--oauth2-bearer", bearer, "-d", "{\"tenant_id\": \"acme\"}");
    }

    /** Returns the body, then the status. */
    private static String curl(String portAndPath, String... options) {
        List<String> command = new ArrayList<>(List.of(
                "curl",
                "-sS",
                "--noproxy",
                "*",
                "-w",
                " %{http_code}",
                "--cacert",
                FOLDER.resolve("ca.crt").toString()));
        command.add("https://127.0.0.1:" + PORT_PREFIX + portAndPath);
        command.addAll(List.of(options));
        return Shell.run(new ProcessBuilder(command));
    }

    private static String admin(String... command) {
        return compose(Stream.concat(Stream.of("exec", "-T", "admin"), Stream.of(command))
                .toArray(String[]::new));
    }

    private static String compose(String... arguments) {
        List<String> command = new ArrayList<>(Splitter.on(' ').splitToList(System.getProperty("containers.compose")));
        command.addAll(List.of(arguments));
        ProcessBuilder program = new ProcessBuilder(command).directory(ROOT.toFile());
        program.environment()
                .putAll(Map.of(
                        "COMPOSE_PROJECT_NAME",
                        ContainerHosts.RUN,
                        "COMPOSE_HTTP_TIMEOUT",
                        "300",
                        "HEADGATE_IMAGE",
                        ContainerHosts.RUN,
                        "HEADGATE_BASE_IMAGE",
                        ContainerHosts.BASE_IMAGE,
                        "HEADGATE_BUILD_IMAGE",
                        System.getProperty("containers.builder", ""),
                        "HEADGATE_PORT_PREFIX",
                        PORT_PREFIX,
                        "HEADGATE_JAVA_OPTS",
                        "-XX:TieredStopAtLevel=1"));
        return Shell.run(program);
    }
}
