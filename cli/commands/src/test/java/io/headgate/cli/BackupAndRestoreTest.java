package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.coordinator.storage.BackupFile;
import io.headgate.coordinator.storage.RaftFiles;
import io.headgate.model.Endpoint;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real coordinators and agents, and the commands as an operator gives them. */
class BackupAndRestoreTest {
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);
    private static final int RATE = 20;
    private static final int BURST = 200;
    private static final int COST = 5;
    private static final String POLICY = """
            policies:
              - {id: api, scope: global, sustained_rate: %d/s, burst_capacity: %d, lease_duration: 2s, max_wait: 20ms}
              - {id: reserve, scope: user, sustained_rate: 1/s, burst_capacity: 9, lease_duration: 2s,
                 on_disconnect: {emergency: {tokens: 1, for: 1s}}}
            """.formatted(RATE, BURST);

    @TempDir
    Path folder;

    /** When each was answered. */
    private final List<Long> admissions = new ArrayList<>();

    @Test
    void aRestoreThatWasCutShortIsRefusedUntilItIsRunAgain() throws IOException {
        String backup = folder.resolve("ledger.backup").toString();
        try (Coordinator old = start("old", Program.freePort())) {
            Run.at(old, POLICY, "policy", "apply", "-f", "-");
            Run.at(old, "", "cluster", "backup", "-f", backup);
        }
        restore(backup, "new").succeeded();
        Files.writeString(
                folder.resolve("new").resolve("headgate.properties"), "restoring=true\n", StandardOpenOption.APPEND);

        assertThatThrownBy(() -> start("new", Program.freePort())).hasMessageContaining("run the restore again");
        restore(backup, "new").succeeded();
        try (Coordinator restored = start("new", Program.freePort())) {
            assertThat(Run.at(restored, "", "policy", "list").out()).contains("api");
        }
    }

    @Test
    void trap14ARestoreGrantsNothingWhileOldLeasesLiveAndThenStartsEmpty() throws IOException {
        Endpoint oldAddress = Program.freePort();
        Endpoint newAddress = Program.freePort();
        String backup = folder.resolve("ledger.backup").toString();
        try (AgentServer moves = agent("us", oldAddress, newAddress);
                AgentServer cutOff = agent("eu", oldAddress)) {
            String token;
            try (Coordinator old = start("old", oldAddress)) {
                Run.at(old, POLICY, "policy", "apply", "-f", "-");
                token = (String) Run.at(old, "", "token", "create", "ann", "--role", "viewer", "-o", "json")
                        .json("token");
                // Taken while the bucket is full, which it is not for long.
                Run.at(old, "", "cluster", "backup", "-f", backup, "--reason", "nightly");
                await().atMost(Program.PATIENCE).pollInSameThread().until(() -> {
                    drain(moves);
                    drain(cutOff);
                    return admissions.size() * COST >= BURST;
                });
            }
            assertThat(Files.getPosixFilePermissions(Path.of(backup)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
            assertThat(restore(backup, "new").succeeded().json("hold_ms")).isEqualTo(3_000);

            long startedAtNanos = System.nanoTime();
            try (Coordinator restored = start("new", newAddress)) {
                await().atMost(Program.PATIENCE).pollInSameThread().until(() -> {
                    drain(cutOff);
                    List<?> leases = (List<?>) Run.at(restored, "", "ledger", "show", "api", "-o", "json")
                            .json("accounts", 0, "leases");
                    boolean held =
                            Run.at(restored, "", "cluster", "status").out().contains("Nothing is granted for another");
                    assertThat(held && !leases.isEmpty())
                            .as("a lease during the hold")
                            .isFalse();
                    return !leases.isEmpty();
                });
                assertThat(Duration.ofNanos(System.nanoTime() - startedAtNanos)).isGreaterThan(Duration.ofSeconds(3));
                long heldUntilNanos = startedAtNanos + TimeUnit.SECONDS.toNanos(3);
                admissions.clear();
                await().atMost(Program.PATIENCE).pollInSameThread().until(() -> drain(moves));

                // The old leases may have been spent to their last moment, so only what has been earned since may be.
                long earned = RATE * (admissions.get(admissions.size() - 1) - heldUntilNanos) / 1_000_000_000;
                assertThat((long) admissions.size() * COST).isBetween((long) COST, earned);
                assertThat(Run.at(restored, "", "audit").out())
                        .contains("policy.apply", "cluster.backup", "nightly", "cluster.restore");
                assertThat(Run.at(restored, "", "policy", "history", "api").out())
                        .contains("burst_capacity");
                assertThat(Run.with(
                                        Map.of("HEADGATE_TOKEN", token),
                                        "",
                                        "token",
                                        "whoami",
                                        "--coordinators",
                                        newAddress.toString())
                                .out())
                        .contains("ann");
                Run.at(restored, "", "ledger", "verify");
            }
        }
    }

    @Test
    void aStoppedNodesFolderIsBackedUpWithTheLogThatNoSnapshotCovers() throws IOException {
        // Over one page of rows.
        String large = IntStream.range(0, 700)
                .mapToObj(i ->
                        "  - {id: p%d, scope: ip, action: block, match: {plan: %s}}\n".formatted(i, "x".repeat(900)))
                .collect(Collectors.joining("", "policies:\n", ""));
        String online = folder.resolve("online.backup").toString();
        String offline = folder.resolve("offline.backup").toString();
        String[] salvage = {
            "cluster",
            "backup",
            "-f",
            offline,
            "--from-data-dir",
            folder.resolve("old").toString(),
            "-o",
            "json"
        };
        Object rows;
        try (Coordinator old = start("old", ANY_PORT)) {
            Run.at(old, large, "policy", "apply", "-f", "-");
            rows = Run.at(old, "", "cluster", "backup", "-f", online, "-o", "json")
                    .json("rows");
            assertThat(Run.of(salvage).err()).contains("it is locked by a coordinator that is running");
        }
        // As after a crash.
        FileUtils.deleteFully(folder.resolve("old/raft/" + RaftFiles.GROUP + "/sm"));

        assertThat(Run.of(salvage).succeeded().json("rows")).isEqualTo(rows);
        assertThat(restore(offline, "from-offline").succeeded().json("policies"))
                .isEqualTo(700);
        assertThat(restore(online, "from-online").succeeded().json("policies")).isEqualTo(700);
        assertThat(restore(online, "old").err()).contains("it holds a ledger, which a restore never replaces");
    }

    @ParameterizedTest
    @CsvSource({
        "cut, it ends too soon",
        "flip, it is damaged",
        "extend, its checksum does not match",
        "newer, 'it has format 2, and this release reads up to format 1'",
        "other, it is not a Headgate backup"
    })
    void aBackupThatIsNotWholeIsRefusedAndChangesNothing(String harm, String words) throws IOException {
        byte[] bytes = Files.readAllBytes(StoredDataTest.FIXTURES.resolve("format-1/ledger.backup"));
        switch (harm) {
            case "cut" -> bytes = Arrays.copyOf(bytes, bytes.length - 1);
            case "flip" -> bytes[bytes.length / 2] ^= 1;
            case "extend" -> bytes = Arrays.copyOf(bytes, bytes.length + 1);
            case "newer" -> bytes[19] = 2;
            default -> bytes = POLICY.getBytes(StandardCharsets.UTF_8);
        }
        Path file = Files.write(folder.resolve("bad.backup"), bytes);

        Run refused = restore(file.toString(), "new");

        assertThat(refused.exitCode()).isEqualTo(2);
        assertThat(refused.err())
                .startsWith("headgate: cannot restore " + file)
                .contains(words)
                .hasLineCount(1);
        assertThat(folder.resolve("new")).doesNotExist();
    }

    @Test
    void aBackupWithALongQuotaNeedsAChoiceWhichDecidesWhetherItsKeysAccountsStay() {
        String backup =
                StoredDataTest.FIXTURES.resolve("format-1/ledger.backup").toString();
        assertThat(restore(backup, "new").err())
                .contains("windows of a day or more (monthly)", "--quotas as-backed-up")
                .hasLineCount(1);
        assertThat(restore(backup, "new", "--quotas=some").err()).contains("expected as-backed-up or spent");
        assertThat(folder.resolve("new")).doesNotExist();

        Map.of("spent", 1, "as-backed-up", 3).forEach((how, accounts) -> {
            restore(backup, how, "--quotas=" + how).succeeded();
            try (Coordinator restored = start(how, ANY_PORT)) {
                assertThat(Run.at(restored, "", "ledger", "show", "monthly", "-o", "json")
                                .json("total_accounts"))
                        .as(how)
                        .isEqualTo(accounts);
            }
        });
    }

    @Test
    void aBackupThatFailsLeavesTheEarlierOneAndNothingElse() throws IOException {
        Path file = Files.writeString(folder.resolve("ledger.backup"), "earlier");

        assertThatThrownBy(() -> BackupFile.write(file, new BackupFile.Origin("", 0, 0), after -> {
                    throw new IOException("cut short");
                }))
                .hasMessage("cut short");

        assertThat(file).hasContent("earlier");
        assertThat(folder.toFile().list()).containsExactly("ledger.backup");
    }

    /** Asks until it is refused, and says whether anything was admitted. */
    private boolean drain(AgentServer agent) {
        int before = admissions.size();
        while (true) {

            if (OpenApi.send(
                            URI.create("http://" + agent.httpAddress() + "/v1/decisions"),
                            null,
                            "POST",
                            "{\"cost\": " + COST + "}")
                    .body()
                    .contains("\"ok\"")) {
                admissions.add(System.nanoTime());
            } else {
                return admissions.size() > before;
            }
        }
    }

    private Coordinator start(String dataDir, Endpoint listen) {
        return Coordinator.start(
                new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), listen, ANY_PORT, folder.resolve(dataDir)));
    }

    private Run restore(String backup, String dataDir, String... more) {
        return Run.of(Stream.concat(
                        Stream.of(
                                "cluster",
                                "restore",
                                "-f",
                                backup,
                                "--id",
                                "c1",
                                "--data-dir",
                                folder.resolve(dataDir).toString(),
                                "-o",
                                "json"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private static AgentServer agent(String region, Endpoint... coordinators) {
        return AgentServer.start(new AgentServerConfig(region, List.of(coordinators), ANY_PORT, 1_000));
    }
}
