package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.ANY_PORT;
import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.bulky;
import static io.headgate.coordinator.Fixtures.churn;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.get;
import static io.headgate.coordinator.Fixtures.logStartsAtZero;
import static io.headgate.coordinator.Fixtures.metric;
import static io.headgate.coordinator.Fixtures.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.headgate.model.AccountId;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import io.headgate.model.view.AgentView;
import io.headgate.model.view.LedgerView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.ClusterStatus;
import io.headgate.protocol.ClusterStatus.Member;
import io.headgate.protocol.ClusterStatus.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterTest {
    @TempDir
    Path folder;

    @Test
    void aFollowerForwardsStreamsAndAdminCalls() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String follower = Cluster.others(cluster.leader()).get(0);
            try (AdminClient admin = admin(cluster.node(follower))) {
                admin.applyPolicies(policy("api", 100));
                try (TestAgent agent = TestAgent.join(cluster.node(follower), 1);
                        TestAgent garbled =
                                TestAgent.dial(cluster.node(follower)).send(new byte[] {-1})) {
                    agent.heartbeat(2);
                    // Several times any flow-control window, in both directions.
                    admin.applyPolicies(bulky(1_500, 100));
                    for (int i = 0; i < 200; i++) {
                        agent.send(new AgentMessage.Report(
                                -1,
                                0,
                                null,
                                Collections.nCopies(
                                        200,
                                        new LeaseReturn(AccountId.template("x".repeat(100)), 1, 1, ReturnTotals.NONE)),
                                List.of(),
                                false));
                    }
                    agent.heartbeat(3);
                    ClusterStatus status = admin.clusterStatus();

                    assertThat(agent.events()).hasAtLeastOneElementOfType(Event.Granted.class);
                    assertThat(admin.getPolicy("bulky").policy())
                            .isEqualTo(bulky(1_500, 100).get(0).policy());
                    assertThat(garbled.awaitEnd().getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
                    assertThat(status.agents()).extracting(AgentView::name).containsExactly("agent-1");
                    assertThat(status.members()).extracting(Member::id).isEqualTo(Cluster.IDS);
                    assertThat(status.members())
                            .filteredOn(member -> member.role() == Role.LEADER)
                            .extracting(Member::id)
                            .containsExactly(status.leader());
                    assertThat(status.members())
                            .allMatch(member -> member.commitIndex().isPresent());
                    assertThatThrownBy(() -> admin.getPolicy("none")).hasMessage("there is no policy 'none'");

                    agent.leave();
                    assertThat(agent.awaitEnd().isOk()).isTrue();
                    assertThat(admin.showLedger("api", List.of(), 1)
                                    .accounts()
                                    .get(0)
                                    .leases())
                            .isEmpty();
                }
            }
        }
    }

    @Test
    void aStreamResumesAtTheNextLeaderWithItsLeases() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String first = cluster.leader();
            String follower = Cluster.others(first).get(0);
            cluster.ask(first, admin -> admin.applyPolicies(policy("api", 100)));
            try (TestAgent before = TestAgent.join(cluster.node(follower), 1)) {
                List<Long> leases = leaseIds(cluster, follower);

                cluster.stop(first);
                assertThat(before.awaitEnd().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
                cluster.ask(follower, admin -> admin.applyPolicies(policy("missed", 100)));

                try (TestAgent after = before.resumeAt(cluster.node(follower))) {
                    assertThat(after.last().epoch()).isGreaterThan(before.last().epoch());
                    assertThat(after.last().incarnation())
                            .isEqualTo(before.last().incarnation());
                    assertThat(after.updates.get(0).firstSequence()).isEqualTo(before.appliedSequence() + 1);
                    assertThat(after.events())
                            .hasAtLeastOneElementOfType(Event.PoliciesSet.class)
                            .doesNotHaveAnyElementsOfTypes(Event.Welcomed.class);
                    assertThat(leaseIds(cluster, follower)).isNotEmpty().isEqualTo(leases);
                }
                eventually()
                        .untilAsserted(() -> assertThat(cluster.ask(follower, AdminClient::clusterStatus)
                                        .members())
                                .extracting(Member::id, Member::role)
                                .contains(Assertions.tuple(first, Role.UNREACHABLE)));
            }
        }
    }

    @Test
    void anIsolatedLeaderLetsItsAgentsGoAndServesNoStaleRead() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String old = cluster.leader();
            String other = Cluster.others(old).get(0);
            cluster.ask(old, admin -> admin.applyPolicies(policy("api", 100)));
            try (TestAgent direct = TestAgent.join(cluster.node(old), 1);
                    TestAgent forwarded = TestAgent.dial(cluster.node(other)).send(TestAgent.hello(2));
                    AdminClient stale =
                            new AdminClient(List.of(cluster.node(old).listenAddress()), Duration.ofMillis(700))) {
                eventually().until(() -> !forwarded.updates.isEmpty());

                cluster.isolate(old);

                // This one arrives while the node still takes itself for the leader.
                assertThatThrownBy(() -> stale.getPolicy("api")).hasMessageStartingWith("no coordinator could answer");
                assertThat(direct.awaitEnd().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
                assertThat(forwarded.awaitEnd().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
                cluster.ask(other, admin -> admin.applyPolicies(policy("api", 200)));
                assertThatThrownBy(() -> stale.applyPolicies(policy("api", 300)))
                        .isInstanceOf(AdminException.class);
                assertRefusesAgents(cluster.node(old));
                eventually()
                        .ignoreException(AdminException.class)
                        .untilAsserted(
                                () -> assertThat(stale.clusterStatus().leader()).isNull());

                cluster.heal();

                assertThat(cluster.ask(old, admin -> admin.getPolicy("api"))
                                .policy()
                                .burstTokens())
                        .isEqualTo(200);
            }
        }
    }

    @Test
    void anIsolatedFollowerLetsItsAgentsGo() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String follower = Cluster.others(cluster.leader()).get(0);
            try (TestAgent agent = TestAgent.join(cluster.node(follower), 1)) {
                cluster.isolate(follower);

                assertThat(agent.awaitEnd().getCode()).isEqualTo(Status.Code.UNAVAILABLE);
                assertRefusesAgents(cluster.node(follower));
            }
        }
    }

    @Test
    @Tag("slow")
    void aLeaderDialsASilentFollowerAgain() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String leader = cluster.leader();
            String follower = Cluster.others(leader).get(0);
            cluster.strand(leader, follower);
            cluster.ask(leader, admin -> admin.applyPolicies(policy("api", 100)));

            eventually().until(() -> metric(cluster.node(follower), "headgate_ledger_policies") == 1);
        }
    }

    @Test
    void aLaggingAndThenAWipedFollowerAreSentASnapshot() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::smallLog)) {
            String follower = Cluster.others(cluster.leader()).get(0);
            List<String> rest = Cluster.others(follower);
            cluster.stop(follower);
            try (AdminClient admin = admin(cluster.node(rest.get(0)))) {
                admin.applyPolicies(policy("api", 100));
                TestAgent.join(cluster.node(rest.get(0)), 1).close();
                churn(admin, 60);
            }
            // A dead follower does not hold up the purge.
            eventually().until(() -> rest.stream().noneMatch(id -> logStartsAtZero(cluster.folder(id))));

            cluster.start(follower);
            awaitCaughtUp(cluster.node(follower));

            cluster.wipe(follower);
            cluster.start(follower);
            awaitCaughtUp(cluster.node(follower));

            // What it was sent is enough to start from, and to make a majority with.
            cluster.stop(follower);
            cluster.stop(rest.get(0));
            cluster.start(follower);
            assertThat(metric(cluster.node(follower), "headgate_ledger_policies"))
                    .isEqualTo(2);
            assertThat(cluster.ask(follower, admin -> admin.getPolicy("churn")).version())
                    .isEqualTo(60);
            assertThat(cluster.ask(follower, AdminClient::verifyLedger).violations())
                    .isEmpty();
        }
    }

    @Test
    void aFolderOfAnotherClusterWithTheSameIdsIsStoppedAndThenRefused() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String old = cluster.leader();
            cluster.ask(old, admin -> admin.applyPolicies(policy("old", 100)));
            cluster.isolate(old);
            List<String> rest = Cluster.others(old);
            for (String id : rest) {
                cluster.wipe(id);
            }
            rest.forEach(cluster::start);
            assertThat(cluster.ask(rest.get(0), AdminClient::listPolicies)).isEmpty();

            cluster.heal();
            cluster.awaitHalt("belongs to cluster");

            cluster.stop(old);
            assertThatThrownBy(() -> cluster.start(old))
                    .isInstanceOf(StartupException.class)
                    .hasMessageMatching("cannot use data folder .*: it belongs to cluster \\w{16}, but c. at .*");
        }
    }

    @Test
    void fiveNodesCommitWithTwoDownAndNotWithThree() {
        Map<String, Endpoint> peers =
                IntStream.rangeClosed(1, 5).boxed().collect(Collectors.toMap(i -> "c" + i, i -> Fixtures.freePort()));
        List<Coordinator> nodes = new ArrayList<>();
        try {
            for (String id : Cluster.IDS) {
                nodes.add(Coordinator.start(
                        new CoordinatorConfig(id, peers, ANY_PORT, ANY_PORT, folder.resolve(id)),
                        Fixtures.usual(Assertions::fail)));
            }
            try (AdminClient admin = admin(nodes.get(0))) {
                admin.applyPolicies(policy("api", 100));
                assertThat(admin.clusterStatus().members()).hasSize(5);
            }

            nodes.remove(2).close();

            eventually().until(() -> nodes.stream().noneMatch(Coordinator::isReady));
        } finally {
            Fixtures.closeAll(nodes);
        }
    }

    private static void awaitCaughtUp(Coordinator node) {
        eventually().until(node::isReady);
        eventually().untilAsserted(() -> {
            assertThat(metric(node, "headgate_ledger_policies")).isEqualTo(2);
            assertThat(metric(node, "headgate_ledger_holders")).isEqualTo(1);
            assertThat(metric(node, "headgate_raft_applied_index")).isGreaterThan(60);
        });
        assertThat(metric(node, "headgate_ledger_moves_total{kind=\"join\"}"))
                .as("joins replayed from the log")
                .isZero();
    }

    private static void assertRefusesAgents(Coordinator node) {
        eventually().until(() -> get(node, "/readyz").statusCode() == 503);
        assertThat(get(node, "/healthz").statusCode()).isEqualTo(200);
        try (TestAgent refused = TestAgent.dial(node).send(TestAgent.hello(9))) {
            assertThat(refused.awaitEnd().getDescription()).startsWith("no leader");
        }
    }

    private static List<Long> leaseIds(Cluster cluster, String node) {
        return cluster.ask(node, admin -> admin.showLedger("api", List.of(), 1)).accounts().get(0).leases().stream()
                .map(LedgerView.LeaseView::id)
                .toList();
    }
}
