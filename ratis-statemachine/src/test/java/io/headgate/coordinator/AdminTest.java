package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.alone;
import static io.headgate.coordinator.Fixtures.bulky;
import static io.headgate.coordinator.Fixtures.get;
import static io.headgate.coordinator.Fixtures.metric;
import static io.headgate.coordinator.Fixtures.policy;
import static io.headgate.coordinator.Fixtures.raftFolder;
import static io.headgate.coordinator.Fixtures.usual;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.model.AccountId;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Upload;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.LedgerView;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests.Apply;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterStatus;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The admin service and the HTTP port of one node, which the tests share; each has policy ids of its own. */
class AdminTest {
    private static final List<String> HALTS = new CopyOnWriteArrayList<>();

    @TempDir
    static Path folder;

    private static Coordinator node;
    private static AdminClient admin;

    @BeforeAll
    static void start() {
        node = Coordinator.start(alone(folder), usual(HALTS::add));
        admin = admin(node);
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
        assertThat(HALTS).isEmpty();
    }

    @Test
    void aPolicyIsCreatedChangedListedAndDeleted() {
        assertThat(admin.applyPolicies(policy("api", 100)))
                .containsExactly(new Outcome.PolicyResult("api", 1, Outcome.Change.CREATED));
        assertThat(admin.applyPolicies(policy("api", 100)))
                .containsExactly(new Outcome.PolicyResult("api", 1, Outcome.Change.UNCHANGED));
        assertThat(admin.applyPolicies(policy("api", 200)))
                .containsExactly(new Outcome.PolicyResult("api", 2, Outcome.Change.UPDATED));
        assertRefused(
                () -> admin.applyPolicies(List.of(new PolicyVersion(policy("api", 300, Map.of()), 1))),
                Kind.CONFLICT,
                "api");
        assertThat(admin.listPolicies()).contains(new PolicyVersion(policy("api", 200, Map.of()), 2));

        admin.deletePolicy("api");

        assertRefused(() -> admin.getPolicy("api"), Kind.NOT_FOUND, "there is no policy 'api'");
        assertRefused(() -> admin.deletePolicy("api"), Kind.NOT_FOUND, "there is no policy 'api'");
    }

    @Test
    void aKeyWithNoAccountShowsItsTemplate() {
        admin.applyPolicies(policy("shown", 100));

        assertThat(admin.showLedger("shown", List.of("acme"), 10).accounts())
                .extracting(LedgerView.AccountView::id)
                .containsExactly(AccountId.template("shown"));
        assertRefused(() -> admin.showLedger("shown", List.of("a", "b"), 10), Kind.INVALID, "key: needs one value");
        assertRefused(() -> admin.showLedger(null, List.of("acme"), 10), Kind.INVALID, "a key needs a policy");
        assertRefused(() -> admin.showLedger("shown", List.of(), 0), Kind.INVALID, "from 1 to 100000");
        assertRefused(() -> admin.showLedger("none", List.of(), 10), Kind.NOT_FOUND, "there is no policy 'none'");
    }

    @Test
    void whatWouldBurstARaftEntryIsRefusedAndCostsNoElection() {
        long epoch = admin.clusterStatus().epoch();
        List<PolicyVersion> smallUntilDigested = IntStream.range(0, 10)
                .mapToObj(i ->
                        new PolicyVersion(policy("big" + i, 1, Map.of("user", Collections.nCopies(10_000, "u"))), 0))
                .toList();

        Apply inOneCall = new Apply(Upload.NONE, Draft.of(smallUntilDigested, Map.of()), false, "");
        assertRefused(() -> admin.change(AdminService.APPLY_POLICIES, inOneCall), Kind.INVALID, "upload them in parts");
        assertThat(admin.applyPolicies(smallUntilDigested)).hasSize(10);
        assertRefused(() -> admin.applyPolicies(bulky(5_000, 1)), Kind.INVALID, "policy 'bulky' takes");
        assertRefused(() -> admin.deletePolicy("x".repeat(4_000_000)), Kind.INVALID, "at most 128 characters");
        assertThat(admin.clusterStatus().epoch()).isEqualTo(epoch);
    }

    @Test
    void aRawCredentialNeverReachesTheDataFolder() throws IOException {
        admin.applyPolicies(List.of(
                new PolicyVersion(policy("by-credential", 1, Map.of("credential", List.of("hunter2-raw"))), 0)));

        Path log = raftFolder(folder, "current").resolve("log_inprogress_0");
        assertThat(Files.readString(log, StandardCharsets.ISO_8859_1).contains("by-credential"))
                .isTrue();
        assertThat(Files.readString(log, StandardCharsets.ISO_8859_1).contains("hunter2-raw"))
                .isFalse();
    }

    @Test
    void theOnlyMemberLeadsOnThePortThatItWasGiven() {
        ClusterStatus status = admin.clusterStatus();

        assertThat(status.leader()).isEqualTo("c1");
        assertThat(status.members())
                .singleElement()
                .satisfies(member -> assertThat(member.address().port()).isPositive());
    }

    @Test
    void healthReadinessAndMetricsAreServed() {
        admin.applyPolicies(policy("counted", 100));

        assertThat(get(node, "/healthz").statusCode()).isEqualTo(200);
        assertThat(get(node, "/readyz").statusCode()).isEqualTo(200);
        assertThat(List.of(
                        "headgate_coordinator_leader",
                        "headgate_coordinator_epoch",
                        "headgate_ledger_policies",
                        "headgate_ledger_entries_total",
                        "headgate_ledger_commit_seconds_count",
                        "headgate_ledger_moves_total{kind=\"apply_policies\"}"))
                .allSatisfy(series -> assertThat(metric(node, series)).isPositive());
        assertThat(get(node, "/metrics").body()).doesNotContain("counted");
    }

    private static void assertRefused(ThrowingCallable call, Kind kind, String words) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        AdminException.class, e -> assertThat(e.kind()).isEqualTo(kind))
                .hasMessageContaining(words);
    }
}
