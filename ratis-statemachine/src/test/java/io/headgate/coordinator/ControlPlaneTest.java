package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.PATIENCE;
import static io.headgate.coordinator.Fixtures.churn;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.get;
import static io.headgate.coordinator.Fixtures.logStartsAtZero;
import static io.headgate.coordinator.Fixtures.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
import io.headgate.model.log.Draft;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.AdminException.Kind;
import io.headgate.protocol.AdminRequests;
import io.headgate.protocol.AdminRequests.NewBlock;
import io.headgate.protocol.AdminService;
import io.headgate.protocol.ClusterCalls.Transfer;
import io.headgate.protocol.Dialer;
import io.headgate.protocol.Rpc;
import io.headgate.tls.BearerToken;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The control plane of three coordinators, mostly asked through a follower. */
class ControlPlaneTest {
    private static final Set<Rpc<?, ?>> EDITS = Set.of(
            AdminService.APPLY_POLICIES,
            AdminService.STAGE_POLICIES,
            AdminService.ROLL_BACK,
            AdminService.DELETE_POLICY,
            AdminService.CANCEL_PENDING);
    private static final Set<Rpc<?, ?>> ADMINS_ONLY = Set.of(
            AdminService.ADD_BLOCK,
            AdminService.APPROVE_BLOCK,
            AdminService.LIFT_BLOCK,
            AdminService.CREATE_TOKEN,
            AdminService.REVOKE_TOKEN,
            AdminService.ADD_MEMBER,
            AdminService.REMOVE_MEMBER,
            AdminService.TRANSFER_LEADER,
            AdminService.BEGIN_BACKUP,
            AdminService.READ_BACKUP);

    @TempDir
    Path folder;

    @Test
    void everyCallMeetsEveryRoleAndARevokedTokenAndALargeApplyIsOneChange() throws IOException, IllegalAccessException {
        try (Cluster cluster = new Cluster(folder, Fixtures::usual)) {
            String follower = Cluster.others(cluster.leader()).get(0);
            for (Role role : Role.values()) {
                Identity identity = new Identity("tester", role, role == Role.OWNER || role == Role.AGENT ? "us" : "");
                try (AdminClient client = holding(
                        cluster.node(follower), cluster.ask(follower, admin -> admin.createToken(identity, "")))) {
                    for (Rpc<?, ?> rpc : everyCall()) {
                        assertThat(denial(client, rpc))
                                .as("%s as %s", rpc.name(), role)
                                .isEqualTo(allows(role, rpc) ? null : Kind.FORBIDDEN);
                    }
                    cluster.ask(
                            follower,
                            admin -> admin.change(AdminService.REVOKE_TOKEN, new AdminRequests.Target("tester", "")));
                    assertThat(everyCall())
                            .allSatisfy(rpc -> assertThat(denial(client, rpc)).isEqualTo(Kind.UNAUTHENTICATED));
                }
            }

            // Over the cap of a Raft entry, of a request and of a page.
            List<PolicyVersion> many = IntStream.range(0, 5_000)
                    .mapToObj(i -> new PolicyVersion(policy("o" + i, 1, Map.of("plan", List.of("x".repeat(1_000)))), 0))
                    .toList();
            cluster.ask(follower, admin -> admin.applyPolicies(many));
            assertThat(cluster.ask(follower, AdminClient::listPolicies)).hasSameSizeAs(many);
            assertThat(get(cluster.node(follower), "/v1/audit?action=policy").body())
                    .containsOnlyOnce("\"change_count\":")
                    .contains("\"change_count\":5000");
        }
    }

    @Test
    void itAllSurvivesSnapshotsAndRestartsAndTheNextLeaderKeepsTheSchedule() throws IOException {
        try (Cluster cluster = new Cluster(folder, Fixtures::smallLog)) {
            String first = cluster.leader();
            String token = cluster.ask(first, admin -> admin.createToken(new Identity("ann", Role.ADMIN, ""), "first"));
            List<String> paths = List.of(
                    "/v1/audit?limit=1000", "/v1/policies/churn/history", "/v1/blocks", "/v1/tokens", "/v1/pending");
            List<String> before;
            try (AdminClient ann = holding(cluster.node(first), token)) {
                ann.change(AdminService.ADD_BLOCK, NewBlock.of(Map.of("ip", "203.0.113.0/24"), 0, false, "flood"));
                ann.apply(Draft.of(policy("far", 1), Map.of("far", Instant.parse("2999-01-01T00:00:00Z"))), false, "");
                eventually().until(() -> {
                    churn(ann, 10);
                    return Cluster.IDS.stream().noneMatch(id -> logStartsAtZero(cluster.folder(id)));
                });
                before = paths.stream()
                        .map(path -> get(cluster.node(first), path).body())
                        .toList();
            }
            assertThat(before.get(0)).contains("token.create", "block.add");

            Cluster.IDS.forEach(cluster::stop);
            Cluster.IDS.forEach(cluster::start);
            String second = cluster.leader();
            String follower = Cluster.others(second).get(0);
            eventually()
                    .untilAsserted(() -> assertThat(paths.stream()
                                    .map(path ->
                                            get(cluster.node(follower), path).body()))
                            .isEqualTo(before));

            try (AdminClient ann = holding(cluster.node(follower), token)) {
                ann.apply(
                        Draft.of(policy("soon", 1), Map.of("soon", Instant.now().plusSeconds(1))), false, "");
                ann.change(AdminService.ADD_BLOCK, NewBlock.of(Map.of("tenant", "brief"), 3_000, false, "brief"));
                cluster.isolate(second);
                eventually().untilAsserted(() -> {
                    assertThat(ann.listPolicies())
                            .extracting(each -> each.policy().id())
                            .contains("soon")
                            .doesNotContain("far");
                    assertThat(ann.list(AdminService.LIST_BLOCKS)).hasSize(1);
                });
            }
        }
    }

    private static boolean allows(Role role, Rpc<?, ?> rpc) {
        return switch (role) {
            case ADMIN -> true;
            case OWNER -> !ADMINS_ONLY.contains(rpc);
            case VIEWER -> !ADMINS_ONLY.contains(rpc) && !EDITS.contains(rpc);
            case AGENT, CALLER -> rpc.equals(AdminService.GET_IDENTITY);
        };
    }

    private static List<Rpc<?, ?>> everyCall() throws IllegalAccessException {
        List<Rpc<?, ?>> calls = new ArrayList<>();
        for (Field field : AdminService.class.getFields()) {
            if (field.get(null) instanceof Rpc<?, ?> rpc) {
                calls.add(rpc);
            }
        }
        return calls;
    }

    /** Sends an empty request. Null if it gets past the checks of identity and role, whatever becomes of it then. */
    private static <Q> Kind denial(AdminClient client, Rpc<Q, ?> rpc) {
        byte[] request = rpc.equals(AdminService.ADD_BLOCK)
                ? AdminService.ADD_BLOCK.request().encode(NewBlock.of(Map.of(), 0, false, ""))
                : rpc.equals(AdminService.TRANSFER_LEADER)
                        ? AdminService.TRANSFER_LEADER.request().encode(new Transfer("", "nobody", ""))
                        : new byte[0];
        try {
            client.read(rpc, rpc.request().decode(request));
            return null;
        } catch (AdminException e) {
            return e.kind() == Kind.INVALID || e.kind() == Kind.NOT_FOUND ? null : e.kind();
        }
    }

    private static AdminClient holding(Coordinator node, String token) {
        return new AdminClient(List.of(node.listenAddress()), PATIENCE, new Dialer(null, BearerToken.of(token)));
    }
}
