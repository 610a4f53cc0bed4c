package io.headgate.cli;

import static io.headgate.cli.EnvoyCluster.descriptor;
import static io.headgate.cli.EnvoyCluster.eventually;
import static io.headgate.cli.EnvoyCluster.overriding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.DescriptorStatus;
import io.headgate.model.policy.DescriptorUnit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * The configs of Envoy's own tests, and a table of what each should do. They are not in this repository: the property
 * {@value #PROPERTY} names their folder.
 */
class EnvoyConfigsTest {
    private static final String PROPERTY = "headgate.envoyConfigs";

    private static final Map<String, String> WORDS_BY_ERROR = Map.ofEntries(
            Map.entry("bad_unit", "unit: unknown value"),
            Map.entry("yaml_syntax", "not valid YAML"),
            Map.entry("duplicate_descriptor", "duplicate descriptor"),
            Map.entry("missing_domain", "domain"),
            Map.entry("missing_key", "'key' is missing"),
            Map.entry("unknown_field", "unknown field; did you mean"),
            Map.entry("list_item_not_map", "expected a descriptor"),
            Map.entry("non_string_field_name", "0.25: unknown field"),
            Map.entry("replaces_empty_name", "name"),
            Map.entry("replaces_self", "cannot replace itself"),
            Map.entry("unlimited_with_unit", "has no meaning with 'unlimited: true'"),
            Map.entry("duplicate_domain", "already declared"));

    @TempDir
    static Path data;

    private static Path folder;
    private static EnvoyCluster cluster;

    /** For each file, unit and counter, the window in which its limit was last spent. */
    private final Map<String, Long> spentIn = new HashMap<>();

    private String loaded = "";

    @BeforeAll
    static void start() {
        String path = System.getProperty(PROPERTY, "");
        if (path.isEmpty()) {
            System.err.println(
                    "*** SKIPPED: Envoy's own configs were not tested. Name their folder with -D" + PROPERTY);
        }
        assumeTrue(!path.isEmpty(), PROPERTY + " is not set");
        folder = Path.of(path);
        cluster = new EnvoyCluster(data);
    }

    @AfterAll
    static void stop() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @TestFactory
    Stream<DynamicTest> eachFileIsImportedOrRefusedForItsReason() throws IOException {
        return rows("expected.tsv")
                .map(row -> dynamicTest(row.get("file") + ": " + row.get("why"), () -> {
                    List<String> args = new ArrayList<>(
                            List.of("policy", "import-envoy", "--merge-domains=" + row.get("merge_domains")));
                    Stream.of(row.get("loaded_after"), row.get("file"))
                            .filter(file -> !file.equals("-"))
                            .forEach(file -> args.add(folder.resolve(file).toString()));

                    Run run = Run.of(args.toArray(String[]::new));

                    if (row.get("result").equals("valid")) {
                        cluster.command(run.succeeded().out(), "policy", "apply", "-f", "-", "--dry-run");
                    } else {
                        assertThat(run.exitCode()).isEqualTo(2);
                        assertThat(run.out()).isEmpty();
                        String start = "headgate: " + folder.resolve(row.get("file"));
                        assertThat(run.err()).hasLineCount(1).startsWith(start);
                        assertThat(run.err().substring(start.length()))
                                .contains(WORDS_BY_ERROR.get(row.get("error_kind")));
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> eachDescriptorMeetsItsLimitAndItsCounter() throws IOException {
        return rows("lookups.tsv")
                .map(row -> dynamicTest(row.values().toString(), () -> {
                    load(row.get("file"));
                    if (row.get("requests").equals("none")
                            || row.get("unlimited").equals("true")) {
                        DescriptorStatus expected = DescriptorStatus.newBuilder()
                                .setCode(Code.OK)
                                .setLimitRemaining(row.get("unlimited").equals("true") ? -1 : 0)
                                .build();
                        assertThat(ask(row, 1_000_000)).isEqualTo(expected);
                    } else {
                        eventually().atMost(Duration.ofMinutes(3)).until(() -> spendsItsLimitWithinOneWindow(row));
                    }
                }));
    }

    /** A counter that an earlier row has spent must be empty, and any other must have the whole limit and no more. */
    private boolean spendsItsLimitWithinOneWindow(Map<String, String> row) {
        int limit = Integer.parseInt(row.get("requests"));
        String unit = row.get("unit").toUpperCase(Locale.ROOT);
        long length = DescriptorUnit.valueOf(unit).length().toMillis();
        // An override has a counter of its own, unlike in Envoy's service.
        String counter = String.join(" ", row.get("file"), unit, row.get("counter"), row.get("override"));
        long start = System.currentTimeMillis();
        // Away from the edges of the window, since a row that crosses one must wait for a window that it has not
        // touched.
        if (start % length < 300 || length - start % length < Math.min(5_000, length / 2)) {
            return false;
        }
        DescriptorStatus whole = ask(row, Math.max(1, limit));
        DescriptorStatus oneMore = ask(row, 1);
        long window = (System.currentTimeMillis() + 100) / length;
        boolean spent = Objects.equals(spentIn.put(counter, window), window) || limit == 0;
        if (window != start / length) {
            eventually()
                    .atMost(Duration.ofMinutes(3))
                    .until(() -> length > 60_000 || System.currentTimeMillis() / length > window);
            return false;
        }
        Code over = row.get("shadow").equals("true") ? Code.OK : Code.OVER_LIMIT;
        assertThat(List.of(whole.getCode(), oneMore.getCode())).containsExactly(spent ? over : Code.OK, over);
        assertThat(oneMore.getLimitRemaining()).isZero();
        assertThat(List.of(whole, oneMore)).allSatisfy(status -> {
            assertThat(status.getCurrentLimit().getRequestsPerUnit()).isEqualTo(limit);
            assertThat(status.getCurrentLimit().getUnit().name()).isEqualTo(unit);
            assertThat(status.getDurationUntilReset().getSeconds()).isBetween(1L, length / 1_000 + 1);
        });
        return true;
    }

    private static DescriptorStatus ask(Map<String, String> row, long hits) {
        RateLimitDescriptor.Builder descriptor =
                descriptor(row.get("entries").equals("-") ? "" : row.get("entries"), hits);
        return cluster.front
                .ask(
                        row.get("domain"),
                        row.get("override").equals("-") ? descriptor : overriding(descriptor, row.get("override")))
                .getStatuses(0);
    }

    /** Many files have the same domain. With a salt for each, none meets the usage of the one before. */
    private void load(String files) {
        if (!files.equals(loaded)) {
            Stream<String> paths = Stream.of(files.split("\\+"))
                    .map(file -> folder.resolve(file).toString());
            cluster.load(
                    "",
                    Stream.concat(Stream.of("--merge-domains", "--id-salt", files), paths)
                            .toArray(String[]::new));
            loaded = files;
        }
    }

    private static Stream<Map<String, String>> rows(String table) throws IOException {
        List<String[]> lines = Files.readAllLines(folder.resolve(table)).stream()
                .map(line -> line.split("\t", -1))
                .toList();
        assertThat(lines).hasSizeGreaterThan(1);
        return lines.stream().skip(1).map(cells -> {
            Map<String, String> row = new LinkedHashMap<>();
            for (int i = 0; i < cells.length; i++) {
                row.put(lines.get(0)[i], cells[i]);
            }
            return row;
        });
    }
}
