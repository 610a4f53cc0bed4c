package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.churn;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.freePort;
import static io.headgate.coordinator.Fixtures.metric;
import static io.headgate.coordinator.Fixtures.names;
import static io.headgate.coordinator.Fixtures.policy;
import static io.headgate.coordinator.Fixtures.raftFolder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.model.Endpoint;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.view.AuditQuery;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterCalls.Comparison;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

@Tag("slow")
class MembershipTest {
    @TempDir
    Path folder;

    @Test
    void theLeaderIsReplacedByANodeThatNoPeersOptionNames() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::smallLog)) {
            String old = cluster.leader();
            String stays = Cluster.others(old).get(0);
            Endpoint address = cluster.startJoiner("c4", stays);
            try (AdminClient admin = admin(cluster.node(stays))) {
                churn(admin, 15);
                assertThat(cluster.node("c4").isReady()).isFalse();
                assertRefused(() -> admin.addMember("c5", address, ""), Kind.CONFLICT, "is c4, not c5");
                assertRefused(() -> admin.addMember("c 5", address, ""), Kind.INVALID, "1 to 63 letters");
                assertRefused(
                        () -> admin.addMember("c5", new Endpoint("0.0.0.0", address.port()), ""),
                        Kind.CONFLICT,
                        "all on loopback");
                assertRefused(() -> admin.removeMember("c4", ""), Kind.NOT_FOUND, "the members are c1, c2, c3");

                assertThat(admin.addMember("c4", address, "new disk").members())
                        .containsExactly("c1", "c2", "c3", "c4");
                assertThat(admin.addMember("c4", address, "again").members()).hasSize(4);
                assertRefused(() -> admin.addMember("c4", freePort(), ""), Kind.CONFLICT, "is a member already");
                assertThat(admin.removeMember(old, "").members()).hasSize(3).doesNotContain(old);
                cluster.awaitHalt("it has been removed from the cluster");
                cluster.stop(old);
                assertRefused(
                        () -> admin.addMember(old, freePort(), ""), Kind.CONFLICT, "give the new coordinator a new id");
            }

            cluster.stop(stays);
            cluster.start(stays);
            cluster.leader();
            try (AdminClient admin = admin(cluster.node(stays))) {
                assertThat(admin.transferLeader("c4", "").leader()).isEqualTo("c4");
                assertThat(admin.clusterStatus().leader()).isEqualTo("c4");
                assertThat(admin.getPolicy("churn").version()).isEqualTo(15);
                eventually().until(() -> admin.compareReplicas().passes(true));
                assertThat(admin.read(AdminService.READ_AUDIT, new AuditQuery(0, 10, "", "cluster", "", 0, 0))
                                .items())
                        .extracting(record -> record.operation().spelling() + " "
                                + record.changes().get(0).id() + " "
                                + record.author().reason())
                        .contains("cluster.add c4 new disk", "cluster.remove " + old + " ", "cluster.transfer c4 ")
                        .doesNotContain("cluster.add c4 again");
            }
        }
    }

    @Test
    void aLeaderThatStopsHandsOverAndNoRemovalCostsTheMajority() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String old = cluster.leader();
            List<String> rest = Cluster.others(old);
            // Apart, the followers can hold no election: only the old leader's own vote makes a successor.
            cluster.cut(rest.get(0), rest.get(1));
            double epoch = metric(cluster.node(old), "headgate_coordinator_epoch");
            cluster.stop(old);
            assertThat(rest).anyMatch(id -> metric(cluster.node(id), "headgate_coordinator_epoch") > epoch);
            cluster.heal();
            String next = cluster.leader();
            String follower = rest.get(1 - rest.indexOf(next));

            try (AdminClient admin = admin(cluster.node(next))) {
                assertRefused(() -> admin.transferLeader(old, ""), Kind.CONFLICT, "cannot take over");
                assertRefused(
                        () -> admin.removeMember(follower, ""),
                        Kind.CONFLICT,
                        "no majority, since " + old + " cannot vote");
                Comparison comparison = admin.compareReplicas();
                assertThat(comparison.replicas())
                        .filteredOn(copy -> copy.state() != Comparison.State.SAME)
                        .containsExactly(new Comparison.Copy(old, Comparison.State.UNREACHABLE, ""));
                assertThat(comparison.passes(false)).isTrue();
                assertThat(comparison.passes(true)).isFalse();

                admin.removeMember(old, "");
                assertThat(admin.removeMember(follower, "").members()).containsExactly(next);
                assertRefused(() -> admin.removeMember(next, ""), Kind.CONFLICT, "is the last member");
                cluster.awaitHalt("it has been removed");
            }
        }
    }

    @Test
    void aWipedFollowerCannotHelpToElectALeaderThatLacksACommittedChange() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String leader = cluster.leader();
            String lagging = Cluster.others(leader).get(0);
            String wiped = Cluster.others(leader).get(1);
            cluster.stop(lagging);
            cluster.ask(leader, admin -> admin.applyPolicies(policy("committed", 100)));
            cluster.isolate(leader);
            cluster.wipe(wiped);
            cluster.start(lagging);
            cluster.start(wiped);

            // Longer than both an election and the wait before founding.
            eventually()
                    .during(Fixtures.GRACE.plusSeconds(1))
                    .until(() -> !cluster.node(lagging).isReady()
                            && !cluster.node(wiped).isReady());
            cluster.heal();
            cluster.leader();
            assertThat(cluster.ask(wiped, admin -> admin.getPolicy("committed")).version())
                    .isEqualTo(1);
            assertThat(cluster.ask(wiped, admin -> admin.transferLeader(wiped, ""))
                            .leader())
                    .isEqualTo(wiped);
        }
    }

    @Test
    void aReplicaThatDiffersIsNamed() throws Exception {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String leader = cluster.leader();
            String odd = Cluster.others(leader).get(0);
            cluster.ask(leader, admin -> admin.createToken(new Identity("ann", Role.VIEWER, ""), ""));
            eventually()
                    .until(() ->
                            cluster.ask(leader, AdminClient::compareReplicas).passes(true));
            cluster.stop(odd);
            Path snapshots = raftFolder(cluster.folder(odd), "sm");
            try (RocksDB rows = RocksDB.open(
                            snapshots.resolve(names(snapshots).get(0)).toString());
                    RocksIterator last = rows.newIterator()) {
                last.seekToLast();
                rows.delete(last.key());
            }
            cluster.start(odd);

            // Even when it is the leader.
            eventually()
                    .ignoreException(AdminException.class)
                    .until(() -> cluster.ask(leader, admin -> admin.transferLeader(odd, "")) != null);
            eventually()
                    .untilAsserted(() -> assertThat(cluster.ask(leader, AdminClient::compareReplicas)
                                    .replicas())
                            .allMatch(copy -> copy.state()
                                    == (copy.id().equals(odd) ? Comparison.State.DIFFERS : Comparison.State.SAME)));
        }
    }

    private static void assertRefused(ThrowingCallable call, Kind kind, String words) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        AdminException.class,
                        refusal -> assertThat(refusal.kind()).isEqualTo(kind));
    }
}
