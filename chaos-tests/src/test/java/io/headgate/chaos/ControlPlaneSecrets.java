package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Gives raw values to the control plane: in blocks, versions, shadows, reasons and tokens. Every answer but a new
 * token's is saved among the logs, where {@link Secrets} searches.
 */
final class ControlPlaneSecrets {
    /** Starts every reason, so finding it shows that the search can read where reasons are kept. */
    static final String REASON = "incident-4711";

    private final Cluster cluster;
    private final List<String> values = new ArrayList<>();
    private int calls;

    ControlPlaneSecrets(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Returns the values that it used. */
    List<String> send() throws IOException, InterruptedException {
        block("credential", "sk-block-Tn52pWc8", "");
        block("user", "user-block-Ld07hBv3", "");
        block("ip", "203.0.113.219", "");
        block("ip", "198.18.7.177", "/24");
        shadow("credential", "sk-shadow-Gy64rMk1");
        shadow("user", "user-shadow-Ub28eZq9");
        shadow("ip", "198.51.100.164");
        versions("credential", "sk-version-Hs90cYj5");
        versions("user", "user-version-Fo36aNx7");
        versions("ip", "203.0.113.142");
        tokens();
        values.add("sk-command-Rw75iEu2");
        cluster.operator().run("block", "add", "--credential", values.get(values.size() - 1), "--reason", lastReason());

        assertThat(admin("GET", "/v1/audit?limit=1000", null).toString()).contains(REASON);
        for (String path : List.of("blocks", "tokens", "policies", "pending", "ledger", "cluster")) {
            admin("GET", "/v1/" + path, null);
        }
        cluster.operator().run("audit", "--limit=1000");
        return values;
    }

    private void block(String scope, String value, String prefix) throws IOException {
        values.add(value);
        Map<String, Object> block = Map.of("match", Map.of(scope, value + prefix), "reason", lastReason());
        String id = admin("POST", "/v1/blocks", block).required("id").asText();
        explain(planOf("blocked-", scope), value, "\"blocked\"");
        admin("GET", "/v1/blocks", null);
        admin("POST", "/v1/blocks/" + id + "/lift", Map.of("reason", lastReason()));
    }

    private void shadow(String scope, String value) throws IOException {
        values.add(value);
        Plan plan = planOf("shadow-", scope).with("action", "shadow");
        admin("PUT", "/v1/policies/" + plan.id(), plan.policy());
        explain(plan, value, "shadow_denied_by");
        await("the shadow report names a key")
                .atMost(Run.PATIENCE)
                .until(() -> !admin("GET", "/v1/policies/" + plan.id() + "/shadow", null)
                        .required("keys")
                        .isEmpty());
    }

    /** The value is in a version that is replaced, rolled back to and deleted, and in one that is pending. */
    private void versions(String scope, String value) throws IOException {
        values.add(value);
        Plan plan = planOf("versioned-", scope).with("key", value);
        String path = "/v1/policies/" + plan.id();
        String why = "?reason=" + REASON + ":" + value;
        admin("POST", "/v1/policies?dry_run=true", plan.policy());
        admin("PUT", path + why, plan.policy());
        explain(plan, value, "cost_exceeds_burst");
        admin("PUT", path + why, plan.with("owner", "search").policy());
        admin("POST", path + "/rollback", Map.of("to", 1, "reason", lastReason()));
        admin("GET", "/v1/ledger?policy=" + plan.id() + "&key=" + value, null);
        admin("GET", path + "/status", null);
        admin("DELETE", path + why, null);
        admin(
                "PUT",
                path + why,
                plan.with("effective_at", "2999-01-01T00:00:00Z").policy());
        assertThat(admin("GET", path + "/history", null).required("versions")).hasSize(4);
    }

    private void tokens() throws IOException {
        for (String role : List.of("admin", "caller")) {
            String token = cluster.api(nextCoordinator())
                    .call("POST", "/v1/tokens", Map.of("name", "a-" + role, "role", role))
                    .ok()
                    .required("token")
                    .asText();
            values.add(token);
            Api holder = cluster.api(nextCoordinator()).withToken(token);
            assertThat(saved(holder.get("/v1/identity")).ok().required("role").asText())
                    .isEqualTo(role);
            saved(cluster.api("us").withToken(token).call("POST", "/v1/decisions", Map.of()));
            admin("DELETE", "/v1/tokens/a-" + role, Map.of("reason", lastReason()));
            assertThat(saved(holder.get("/v1/identity")).status()).isEqualTo(401);
        }
    }

    /** Asks for more than the plan's burst until the answer has the text, and then asks why. */
    private void explain(Plan plan, String value, String expected) throws IOException {
        Api agent = cluster.api("us");
        JsonNode decision = await(expected + " under " + plan.id())
                .atMost(Run.PATIENCE)
                .until(
                        () -> saved(agent.call(
                                        "POST", "/v1/decisions", Client.bodyOf(plan.ask(value, plan.burst() + 1))))
                                .body(),
                        answer -> answer.toString().contains(expected));
        JsonNode why = saved(agent.get(
                        "/v1/decisions/" + decision.required("decision_id").asText()))
                .ok();
        assertThat(why.required("policies")).isNotEmpty();
    }

    private JsonNode admin(String method, String path, Object body) throws IOException {
        return saved(cluster.api(nextCoordinator()).call(method, path, body)).ok();
    }

    private Api.Reply saved(Api.Reply reply) throws IOException {
        Files.writeString(
                cluster.logs().resolve("answers.jsonl"),
                reply.body() + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
        return reply;
    }

    /** Followers forward what they are sent, so they see it too. */
    private String nextCoordinator() {
        return cluster.members().get(calls++ % cluster.members().size());
    }

    private String lastReason() {
        return REASON + ", about " + values.get(values.size() - 1) + ".";
    }

    private static Plan planOf(String prefix, String scope) {
        return new Plan(prefix + scope, scope, 1, 6);
    }
}
