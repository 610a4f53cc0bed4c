package io.headgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.agent.server.AgentServer;
import io.headgate.agent.server.AgentServerConfig;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.model.Endpoint;
import io.headgate.model.access.TokenHash;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both HTTP APIs and the commands, against a real coordinator and agent. Every exchange is checked by {@link OpenApi}. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdminApiTest {
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    private static OpenApi api;
    private static Path data;
    private static Coordinator coordinator;
    private static AgentServer agent;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        api = new OpenApi();
        data = folder;
        coordinator = Coordinator.start(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, data));
        agent = AgentServer.start(new AgentServerConfig("us", List.of(coordinator.listenAddress()), ANY_PORT, 1_000));
        eventually(() -> assertThat(agent.isReady()).isTrue());
    }

    @AfterAll
    static void stop() {
        agent.close();
        coordinator.close();
    }

    @Test
    void aPolicyIsPutRefusedWhenStaleLoweredAndRolledBack() {
        admin("PUT /v1/policies/life?reason=launch", policy("life", 100, "")).expect(201);
        String seen = admin("GET /v1/policies/life").body().toString();
        assertThat(admin("PUT /v1/policies/life", seen.replace(":100,", ":10,"))
                        .expect(200)
                        .text("/version"))
                .isEqualTo("2");
        admin("PUT /v1/policies/life", seen.replace(":100,", ":50,")).expect(409);
        eventually(() ->
                assertThat(run("policy", "status", "life")).contains("1 of 1 agent has", "version 2 has taken hold"));
        assertThat(admin("GET /v1/policies/life/status").text("/lowering/taken_hold"))
                .isEqualTo("true");
        assertThat(decide("life", ", 'cost': 50").text("/reason")).isEqualTo("cost_exceeds_burst");

        assertThat(run("policy", "rollback", "life", "--to", "1", "--dry-run"))
                .contains("~ burst_capacity: 10 -> 100", "nothing was changed");
        assertThat(admin("POST /v1/policies/life/rollback?to=1").text("/policies/0/version"))
                .isEqualTo("3");
        admin("DELETE /v1/policies/life?reason=done").expect(200);

        assertThat(admin("GET /v1/policies/life/history").body().findValuesAsText("change"))
                .containsExactly("deleted", "rolled_back", "updated", "created");
        assertThat(run("policy", "history", "life"))
                .contains("by anonymous (trusted network): launch", "~ burst_capacity: 100 -> 10");
        OpenApi.Reply newest = admin("GET /v1/audit?id=life&limit=3");
        assertThat(admin("GET /v1/audit?id=life&before=" + newest.text("/next"))
                        .body()
                        .findValuesAsText("reason"))
                .containsExactly("launch");
        assertThat(run("audit", "--id", "life", "--action", "policy.delete"))
                .contains(": done", "- burst_capacity: 100")
                .doesNotContain("launch");
        assertThat(run("audit", "--since", "1h", "--id", "life")).contains("launch");
        assertThat(run("audit", "--until", "2001-01-01T00:00:00Z")).startsWith("No records");
    }

    @Test
    void aScheduledVersionWaitsAndCanBeCancelled() {
        admin("PUT /v1/policies/later", policy("later", 1, ", 'effective_at': '2999-01-01T00:00:00Z'"))
                .expect(202);
        assertThat(admin("GET /v1/policies/later").expect(404).text("/detail")).contains("takes effect at 2999");
        assertThat(admin("GET /v1/pending").text("/pending/0/id")).isEqualTo("later");
        assertThat(run("policy", "pending")).contains("later", "2999-01-01T00:00:00Z");

        admin("DELETE /v1/pending/later").expect(200);

        admin("GET /v1/policies/later/history").expect(404);
    }

    @Test
    void anUploadIsAppliedWithTheBodyAndADryRunWarnsAndChangesNothing() {
        admin(
                        "PUT /v1/uploads/u/1",
                        "{'policies': [" + policy("up-1", 1, ", 'id': 'up-1', 'rollout': {'percent': 5}") + "]}")
                .expect(200);
        String last = "{'policies': [" + policy("up-2", 1, ", 'id': 'up-2'") + "]}";

        assertThat(admin("POST /v1/policies?upload=u&parts=1&dry_run=true", last)
                        .text("/warnings/0"))
                .contains("'up-1'", "no limit");
        admin("GET /v1/policies/up-1").expect(404);
        admin("POST /v1/policies?upload=u&parts=1", last).expect(200);

        assertThat(admin("GET /v1/policies?after=up&limit=1").text("/next")).isEqualTo("up-1");
        assertThat(admin("GET /v1/policies?after=up-1&limit=1").text("/policies/0/id"))
                .isEqualTo("up-2");
        assertThat(admin("PUT /v1/policies/up-2", policy("up-2", 1, ", 'action': 'shadow'"))
                        .warnings())
                .singleElement()
                .asString()
                .contains("stops being enforced");
    }

    @Test
    void aShadowPolicyCountsWhatItWouldRefuse() {
        admin("PUT /v1/policies/trial", policy("trial", 1, ", 'action': 'shadow'"));

        eventually(() -> {
            decide("trial", ", 'cost': 2").expect(200);
            assertThat(admin("GET /v1/policies/trial/shadow").text("/keys/0/key"))
                    .isEqualTo("acme");
        });
        assertThat(run("policy", "shadow", "trial")).containsPattern("acme +[1-9]");
    }

    @Test
    void aBlockNeedsItsSecondAdminSparesTheTenantAndLeavesNoRawValue() throws IOException {
        String ann = token("ann", "admin", "");
        String bob = token("bob", "admin", "");
        String leaked = ", 'credential_id': 'sk*leaked'";
        String id = call(
                        ann,
                        "POST /v1/blocks",
                        "{'match': {'credential_id': 'sk*leaked'}, 'reason': 'sk*leaked is public', 'needs_approval': true, 'expires_in': '1h'}")
                .expect(201)
                .text("/id");
        call(ann, "POST /v1/blocks/" + id + "/approve", null).expect(403);
        decide("none", leaked).expect(200);

        call(bob, "POST /v1/blocks/" + id + "/approve", null).expect(200);
        run("block", "add", "--ip", "198.51.100.77/32", "--user", "zed-raw", "--reason", "zed-raw at 198.51.100.77");
        eventually(() ->
                decide("none", ", 'ip': '198.51.100.77', 'user_id': 'zed-raw'").expect(403));
        String decision = decide("none", leaked).expect(403).text("/decision_id");
        decide("none", ", 'credential_id': 'sk-not-leaked'").expect(200);
        assertThat(api.call(agent.httpAddress(), null, "GET /v1/decisions/" + decision, null)
                        .text("/policies/0/policy_id"))
                .isEqualTo(id);
        assertThat(admin("GET /v1/blocks").body().findValuesAsText("state")).containsOnly("active");
        assertThat(run("block", "list")).containsPattern(id + " +active +credential=digest:\\w+ +\\S+ +ann +bob");

        admin("POST /v1/blocks/sk*leaked/lift").expect(404);
        admin("POST /v1/blocks/" + id + "/lift?reason=sk*leaked+was+rotated").expect(200);
        eventually(() -> decide("none", leaked).expect(200));
        StringBuilder stored =
                new StringBuilder(admin("GET /v1/audit?action=block").body().toString());
        try (Stream<Path> files = Files.walk(data)) {
            for (Path log : files.filter(file -> file.getFileName().toString().startsWith("log_"))
                    .toList()) {
                stored.append(Files.readString(log, StandardCharsets.ISO_8859_1));
            }
        }
        assertThat(Stream.of(TokenHash.of(ann).hex(), "sk*leaked", "zed-raw", "198.51.100.77", ann)
                        .filter(text -> stored.indexOf(text) >= 0))
                .containsExactly(TokenHash.of(ann).hex());
    }

    @Test
    void anOwnerChangesOnlyTheirOwnAndIsNamedInTheAuditLog() {
        String owner = run("token", "create", "search-ci", "--role", "owner", "--subject", "search")
                .strip();
        admin("PUT /v1/policies/billing", policy("billing", 1, ""));

        call(owner, "PUT /v1/policies/search", policy("search", 1, ", 'owner': 'search'"))
                .expect(201);
        call(owner, "PUT /v1/policies/search", policy("search", 1, ", 'owner': 'search', 'replaces': 'billing'"))
                .expect(403);
        call(owner, "DELETE /v1/policies/billing", null).expect(403);

        assertThat(admin("GET /v1/audit?actor=search-ci").body().findValuesAsText("via"))
                .containsExactly("token");
        assertThat(run("token", "whoami", "--token", owner)).containsPattern("search-ci +owner +search");
        assertThat(run("token", "list")).contains("search-ci").doesNotContain(owner);
    }

    /** Each request is well formed and names nothing that exists, so only authority can get it a 401 or a 403. */
    @Test
    void aSecondCoordinatorIsAddedTakesOverAndIsRemovedThroughTheFirst(@TempDir Path folder) throws Exception {
        Endpoint own = Program.freePort();
        Endpoint other = Program.freePort();
        try (Coordinator first = Coordinator.start(
                        new CoordinatorConfig("c1", Map.of("c1", own), ANY_PORT, ANY_PORT, folder.resolve("c1")));
                Program second = Program.headgate(
                        folder,
                        "coordinator --id c2 --join --data-dir c2 --listen 127.0.0.1:0 --http 127.0.0.1:0 --peers c1="
                                + own + ",c2=" + other)) {
            BiFunction<String, String, OpenApi.Reply> ask =
                    (request, body) -> api.call(first.httpAddress(), null, request, json(body));
            second.awaitOutput("(waiting to be added)");

            eventually(() -> ask.apply("PUT /v1/cluster/members/c2", "{'address': '" + other + "'}")
                    .expect(200));
            assertThat(ask.apply("POST /v1/cluster/transfer-leader", "{}")
                            .expect(200)
                            .text("/leader"))
                    .isEqualTo("c2");
            assertThat(ask.apply("DELETE /v1/cluster/members/c2?reason=test", null)
                            .expect(200)
                            .body()
                            .toString())
                    .isEqualTo(json("{'leader':'c1','members':['c1']}"));
            assertThat(ask.apply("DELETE /v1/cluster/members/c1", null)
                            .expect(409)
                            .text("/detail"))
                    .isEqualTo("c1 is the last member");

            assertThat(second.awaitExit()).isEqualTo(1);
            assertThat(second.output())
                    .contains("it has been removed from the cluster")
                    .doesNotContain("\tat ");
        }
    }

    @Test
    void everyEndpointMeetsEveryRoleNoCredentialAndARevokedToken() {
        Map<String, String> tokens = new HashMap<>();
        Map.of("admin", "", "viewer", "", "owner", "matrix", "agent", "us", "caller", "")
                .forEach((role, subject) -> tokens.put(role, token("matrix-" + role, role, subject)));
        String revoked = token("revoked", "admin", "");
        admin("DELETE /v1/tokens/revoked").expect(200);
        String policy = policy("absent", 1, ", 'id': 'absent', 'owner': 'matrix', 'replaces': 'missing'");
        Map<String, String> bodies = Map.of(
                "applyPolicies",
                "{'policies': [" + policy + "]}",
                "uploadPolicies",
                "{'policies': [" + policy + "]}",
                "putPolicy",
                policy,
                "addBlock",
                "{'match': {'tenant': 'nobody'}, 'reason': 'matrix'}",
                "addMember",
                "{'address': 'nowhere'}",
                "transferLeader",
                "{'to': 'absent'}",
                "createToken",
                "{'name': 'matrix-new', 'role': 'admin'}");

        for (OpenApi.Operation operation : operations("admin")) {
            String request = operation.method() + " " + target(operation)
                    + (operation.id().equals("rollBack") ? "?to=1" : "");
            String body = bodies.get(operation.id());
            call(revoked, request, body).expect(401);
            // On loopback, a header that is no bearer token is how to have no credential.
            api.call(coordinator.httpAddress(), "None", request, json(body)).expect(401);
            tokens.forEach(
                    (role, token) -> assertThat(call(token, request, body).status())
                            .as("%s as %s", request, role)
                            .isIn(operation.allows(role) ? List.of(200, 201, 400, 404) : List.of(403)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            POST /v1/policies?dryrun=true     | {}                                         | did you mean dry_run
            PUT /v1/policies/a                | {'id': 'b', 'scope': 'ip', 'action': 'block'} | the id that is in the path
            PUT /v1/policies/block:a          | {'scope': 'ip', 'action': 'block'}         | kept for emergency blocks
            PUT /v1/policies/a                | {'scope': 'ip', 'burst': 1}                | body:1: burst: unknown field
            POST /v1/policies/a/rollback      |                                            | to: missing
            POST /v1/policies/a/rollback?to=1 | {'to': 2}                                  | both the query and the body
            GET /v1/policies?limit=0          |                                            | from 1 to 10000
            GET /v1/audit?since=yesterday     |                                            | since:
            GET /v1/audit?action=polic        |                                            | policy.apply
            POST /v1/blocks                   | {'match': {'ip': '10.0.0.1'}}              | needs a reason
            POST /v1/blocks                   | {'match': {}, 'reason': 'r'}               | needs a value to match
            POST /v1/blocks                   | {'match': {'ip': '10.1/8'}, 'reason': 'r'} | not an IPv4 or IPv6 address
            POST /v1/blocks                   | {'match': {'ip': '::1'}, 'reason': 'r', 'expires_in': '0s'} | 1s to 366d
            POST /v1/blocks                   | {'match': {'user': 'ann '}, 'reason': 'r'} | ends with a space
            POST /v1/blocks                   | {'match': {'credentail': 'k'}, 'reason': 'r'} | looks like a built-in
            POST /v1/tokens                   | {'name': 'x', 'role': 'root'}              | role: expected one of
            POST /v1/tokens                   | [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[   | nested more than
            """)
    void badInputGets400AndItsCause(String request, String body, String cause) {
        assertThat(admin(request, body).expect(400).text("/detail")).contains(cause);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void theFileHasExactlyTheServersPathsAndMethodsAndEachHasBeenTried() {
        admin("PUT /v1/policies/shown", policy("shown", 1, ""));
        assertThat(admin("GET /v1/ledger?policy=shown&key=acme&max_accounts=5").text("/accounts/0/leases/0/region"))
                .isEqualTo("us");
        api.call(agent.httpAddress(), null, "POST /v1/decisions/batch", json("{'requests': [{}, {'cost': 0}]}"))
                .expect(200);
        String decision = "POST /v1/decisions/"
                + decide("shown", ", 'cost': 0").expect(200).text("/decision_id");
        api.call(agent.httpAddress(), null, decision + "/settle", json("{'cost': 1}"))
                .expect(200);
        api.call(agent.httpAddress(), null, decision + "/release", null).expect(200);
        api.call(
                        agent.httpAddress(),
                        null,
                        "POST /json",
                        json("{'domain': 'd', 'descriptors': [{'entries': [{'key': 'tenant', 'value': 'acme'}]}]}"))
                .expect(200);
        api.call(agent.httpAddress(), null, "GET /healthcheck", null).expect(200);
        api.call(agent.httpAddress(), null, "GET /v1/forward-auth?refusal_status=403", null)
                .expect(200);
        Map.of("admin", coordinator.httpAddress(), "agent", agent.httpAddress()).forEach((tag, server) -> {
            operations("both")
                    .forEach(each ->
                            api.call(server, null, "GET " + each.path(), null).expect(200));
            List<OpenApi.Operation> served = Stream.concat(operations(tag).stream(), operations("both").stream())
                    .toList();
            String paths = OpenApi.send(URI.create("http://" + server + "/"), null, "GET", null)
                    .body();
            assertThat(Pattern.compile(" (/[\\w/{}-]+)")
                            .matcher(paths)
                            .results()
                            .map(found -> found.group(1)))
                    .hasSameElementsAs(
                            served.stream().map(OpenApi.Operation::path).toList());
            for (OpenApi.Operation operation : served) {
                if (operation.spec().has("x-any-method")) {
                    continue;
                }
                HttpResponse<String> refusal =
                        OpenApi.send(URI.create("http://" + server + target(operation)), null, "PATCH", "{}");
                assertThat(refusal.headers()
                                .firstValue("allow")
                                .orElseThrow()
                                .replace(", HEAD", "")
                                .split(", "))
                        .hasSameElementsAs(served.stream()
                                .filter(each -> each.path().equals(operation.path()))
                                .map(OpenApi.Operation::method)
                                .toList());
            }
        });

        assertThat(api.succeeded)
                .hasSameElementsAs(
                        api.operations.stream().map(OpenApi.Operation::id).toList());
    }

    private static List<OpenApi.Operation> operations(String tag) {
        return api.operations.stream().filter(each -> each.tag().equals(tag)).toList();
    }

    private static String target(OpenApi.Operation operation) {
        return operation.path().replace("{id}", "absent").replace("{part}", "1");
    }

    private static String token(String name, String role, String subject) {
        return admin("POST /v1/tokens", "{'name': '%s', 'role': '%s', 'subject': '%s'}".formatted(name, role, subject))
                .expect(201)
                .text("/token");
    }

    private static String policy(String test, long burst, String more) {
        return "{'scope': 'tenant', 'match': {'test': '%s'}, 'sustained_rate': '10/s', 'burst_capacity': %d%s}"
                .formatted(test, burst, more);
    }

    private static OpenApi.Reply decide(String test, String more) {
        return api.call(
                agent.httpAddress(),
                null,
                "POST /v1/decisions",
                json("{'tenant_id': 'acme', 'attributes': {'test': '" + test + "'}" + more + "}"));
    }

    private static OpenApi.Reply admin(String request) {
        return admin(request, null);
    }

    private static OpenApi.Reply admin(String request, String body) {
        return api.call(coordinator.httpAddress(), null, request, json(body));
    }

    private static OpenApi.Reply call(String token, String request, String body) {
        return api.call(coordinator.httpAddress(), "Bearer " + token, request, json(body));
    }

    private static String json(String singleQuoted) {
        return singleQuoted == null ? null : singleQuoted.replace('\'', '"');
    }

    private static String run(String... args) {
        return Run.with(
                        Map.of(
                                "HEADGATE_COORDINATORS",
                                coordinator.listenAddress().toString(),
                                "HEADGATE_TIMEOUT",
                                "60s"),
                        "",
                        args)
                .succeeded()
                .out();
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60)).pollInSameThread().untilAsserted(assertion);
    }
}
