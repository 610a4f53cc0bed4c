package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.model.Endpoint;
import io.headgate.protocol.StoredFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every folder of {@link #FIXTURES} was written by an earlier build, with {@link FixtureWriter}, and must still open. */
class StoredDataTest {
    static final Path FIXTURES = Path.of("src/test/fixtures");

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    /** What changes when a ledger is merely opened. */
    private static final List<String> PASSING = List.of("epoch", "tokens", "granted_ms_ago", "expires_in_ms");

    @TempDir
    Path folder;

    static Stream<Path> fixtures() throws IOException {
        try (Stream<Path> all = Files.list(FIXTURES)) {
            return all.filter(Files::isDirectory).sorted().toList().stream();
        }
    }

    @Test
    void thisReleasesFormatHasAFixture() {
        assertThat(FIXTURES.resolve("format-" + StoredFormat.VERSION)).isDirectory();
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theDataFolderOpensWhole(Path fixture) throws IOException {
        copy(fixture.resolve("data"), folder);

        try (Coordinator coordinator = start(folder)) {
            assertHolds(answers(coordinator), expected(fixture), "");
            Run.at(coordinator, "", "ledger", "verify");
            Run.at(coordinator, Run.POLICY, "policy", "apply", "-f", "-");
        }
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theBackupRestoresAllButTheLeases(Path fixture) throws IOException {
        Run.of(
                        "cluster",
                        "restore",
                        "-f",
                        fixture.resolve("ledger.backup").toString(),
                        "--quotas",
                        "as-backed-up",
                        "--id",
                        "c1",
                        "--data-dir",
                        folder.toString())
                .succeeded();

        try (Coordinator coordinator = start(folder)) {
            ObjectNode answers = answers(coordinator);
            assertThat(answers.withArray("/audit/records")
                            .remove(0)
                            .get("action")
                            .asText())
                    .isEqualTo("cluster.restore");
            assertThat(answers.get("ledger show").findValues("leases"))
                    .isNotEmpty()
                    .allMatch(JsonNode::isEmpty);
            assertHolds(answers, expected(fixture).without("ledger show"), "");
            Run.at(coordinator, "", "ledger", "verify");
        }
    }

    static Coordinator start(Path dataDir) {
        return Coordinator.start(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, dataDir));
    }

    /** What each command that reads the ledger prints. */
    static ObjectNode answers(Coordinator coordinator) throws IOException {
        List<String> commands = new ArrayList<>(
                List.of("policy list", "policy pending", "block list", "token list", "audit", "ledger show"));
        ask(coordinator, "policy list")
                .get("policies")
                .forEach(policy ->
                        commands.add("policy history " + policy.get("id").asText()));
        ObjectNode answers = JSON.createObjectNode();
        for (String command : commands) {
            answers.set(command, ask(coordinator, command));
        }
        dropPassing(answers.get("ledger show"));
        return answers;
    }

    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }

    private static JsonNode ask(Coordinator coordinator, String command) throws IOException {
        return JSON.readTree(
                Run.at(coordinator, "", (command + " -o json").split(" ")).out());
    }

    private static void dropPassing(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(PASSING);
            if (object.at("/usage/window_ends_at").isTextual()) {
                // The calendar moves on after a fixture is written.
                object.remove("usage");
            }
        }
        node.forEach(StoredDataTest::dropPassing);
    }

    private static ObjectNode expected(Path fixture) throws IOException {
        return (ObjectNode) JSON.readTree(fixture.resolve("answers.json").toFile());
    }

    /** A later release may print more fields, but none less. */
    private static void assertHolds(JsonNode actual, JsonNode expected, String path) {
        if (expected.isObject()) {
            expected.forEachEntry((name, value) -> assertHolds(actual.path(name), value, path + "/" + name));
        } else if (expected.isArray()) {
            assertThat(actual.size()).as("the size of %s", path).isEqualTo(expected.size());
            for (int i = 0; i < expected.size(); i++) {
                assertHolds(actual.get(i), expected.get(i), path + "/" + i);
            }
        } else {
            assertThat(actual.toString()).as(path).isEqualTo(expected.toString());
        }
    }
}
