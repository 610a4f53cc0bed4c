package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.alone;
import static io.headgate.coordinator.Fixtures.bulky;
import static io.headgate.coordinator.Fixtures.churn;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.get;
import static io.headgate.coordinator.Fixtures.logStartsAtZero;
import static io.headgate.coordinator.Fixtures.metric;
import static io.headgate.coordinator.Fixtures.names;
import static io.headgate.coordinator.Fixtures.policy;
import static io.headgate.coordinator.Fixtures.raftFolder;
import static io.headgate.coordinator.Fixtures.smallLog;
import static io.headgate.coordinator.Fixtures.usual;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.coordinator.rpc.CallCaps;
import io.headgate.coordinator.storage.Snapshots;
import io.headgate.model.StartupException;
import io.headgate.model.view.LedgerView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.ratis.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
    private final List<String> halts = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @Test
    void theLedgerComesBackFromTheLogAloneAndThenFromASnapshot() throws IOException {
        TestAgent agent;
        List<LedgerView.LeaseView> leases;
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            admin.applyPolicies(policy("api", 100));
            agent = TestAgent.join(node, 1);
            leases = leases(admin);
            agent.close();
        }

        FileUtils.deleteFully(raftFolder(folder, "sm"));
        assertRestored(agent, leases, 1);
        assertRestored(agent, leases, 0);
    }

    @Test
    void aCrashReplaysWhatFollowsTheSnapshotAndIgnoresTheLiveDatabase() throws IOException {
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            churn(admin, 3);
        }
        List<String> older = names(raftFolder(folder, "sm"));
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            churn(admin, 70);
        }
        // As after kill -9: no last snapshot, and a database that has been written to since the one before.
        for (String name : names(raftFolder(folder, "sm"))) {
            if (!older.contains(name)) {
                FileUtils.deleteFully(raftFolder(folder, "sm").resolve(name));
            }
        }

        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            assertThat(admin.getPolicy("churn").version()).isEqualTo(73);
            assertThat(metric(node, "headgate_ledger_moves_total{kind=\"apply_policies\"}"))
                    .isEqualTo(70);
        }
    }

    @Test
    void oldSnapshotsAndTheLogBeforeThemAreDeleted() throws IOException {
        try (Coordinator node = Coordinator.start(alone(folder), smallLog(halts::add));
                AdminClient admin = admin(node)) {
            churn(admin, 50);
            eventually().until(() -> !logStartsAtZero(folder));
        }
        assertThat(names(raftFolder(folder, "sm"))).hasSize(Snapshots.RETAINED);
        // As after a crash between the two moves with which Ratis installs a snapshot.
        Files.move(raftFolder(folder, "sm"), raftFolder(folder, "sm.tmp20240101-000000_000"));
        try (Coordinator node = Coordinator.start(alone(folder), smallLog(halts::add));
                AdminClient admin = admin(node)) {
            assertThat(admin.getPolicy("churn").version()).isEqualTo(50);
        }

        FileUtils.deleteFully(raftFolder(folder, "sm"));
        List<String> log = names(raftFolder(folder, "current"));
        assertThatThrownBy(() -> Coordinator.start(alone(folder), smallLog(halts::add)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("is damaged (no snapshot holds the entries before");
        assertThat(names(raftFolder(folder, "current"))).isEqualTo(log);
        assertThat(halts).isEmpty();
    }

    @Test
    void aFewLargeEntriesAlsoCauseASnapshot() {
        try (Coordinator node = Coordinator.start(
                        alone(folder),
                        new Tuning(Long.MAX_VALUE, 50_000, 1 << 20, Fixtures.GRACE, CallCaps.DEFAULT, halts::add));
                AdminClient admin = admin(node)) {
            assertThat(metric(node, "headgate_raft_snapshot_index")).isEqualTo(-1);

            admin.applyPolicies(bulky(60, 1));

            eventually().until(() -> metric(node, "headgate_raft_snapshot_index") > 0);
        }
    }

    @Test
    void aStorageErrorHaltsTheNode() throws IOException {
        try (Coordinator node = Coordinator.start(alone(folder), smallLog(halts::add))) {
            Path snapshots = raftFolder(folder, "sm");
            Files.move(snapshots, folder.resolve("moved"));
            try (AdminClient admin = new AdminClient(List.of(node.listenAddress()), Duration.ofMillis(200))) {
                eventually()
                        .ignoreException(AdminException.class)
                        .until(() -> !halts.isEmpty() || admin.listPolicies() == null);
            }

            assertThat(halts)
                    .singleElement()
                    .asString()
                    .startsWith("coordinator c1 stopped, with data folder " + folder)
                    .contains(snapshots.toString());
            assertThat(get(node, "/healthz").statusCode()).isEqualTo(503);
            assertThat(node.isReady()).isFalse();
        }
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aLastSnapshotThatFailsIsReportedAndDoesNotHoldUpTheStop() throws IOException {
        Path snapshots = raftFolder(folder, "sm");
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            churn(admin, 3);
            Files.delete(snapshots);
        }

        assertThat(halts).singleElement().asString().contains(snapshots.toString());
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node)) {
            assertThat(admin.getPolicy("churn").version()).isEqualTo(3);
        }
    }

    private void assertRestored(TestAgent agent, List<LedgerView.LeaseView> leases, int joinsReplayed) {
        try (Coordinator node = Coordinator.start(alone(folder), usual(halts::add));
                AdminClient admin = admin(node);
                TestAgent resumed = agent.resumeAt(node)) {
            assertThat(leases(admin)).isNotEmpty().isEqualTo(leases);
            assertThat(resumed.last().incarnation()).isEqualTo(agent.last().incarnation());
            assertThat(resumed.last().epoch()).isGreaterThan(agent.last().epoch());
            assertThat(admin.verifyLedger().violations()).isEmpty();
            assertThat(metric(node, "headgate_ledger_moves_total{kind=\"join\"}"))
                    .isEqualTo(joinsReplayed);
        }
        assertThat(halts).isEmpty();
    }

    private static List<LedgerView.LeaseView> leases(AdminClient admin) {
        return admin.showLedger("api", List.of(), 1).accounts().get(0).leases();
    }
}
