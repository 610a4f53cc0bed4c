package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which policies apply to a request, and under which key, through the ledger and a real agent. */
class MatchingTest {
    private final Rig rig = new Rig();
    private final SimulatedAgent agent = rig.join("us");

    @Test
    void agentWithoutPoliciesYetIsNotReady() {
        Decision decision = rig.peek(rig.cluster.startAgent("eu"), "k");

        assertThat(decision.reason()).isEqualTo(Reason.NOT_READY);
        assertThat(decision.allowed()).isFalse();
    }

    @Test
    void policyNeedsEveryAttributeOfItsScopeAndCountsEachCombinationApart() {
        apply(policy("pair", List.of("tenant", "team"), List.of(), Map.of()));

        assertThat(policyFor(new Request().tenant("a"))).isNull();
        assertThat(twice(new Request().tenant("a").attribute("team", "bc"))).containsExactly(true, false);
        assertThat(twice(new Request().tenant("ab").attribute("team", "c"))).containsExactly(true, false);
        assertThat(twice(new Request().tenant("bc").attribute("team", "a"))).containsExactly(true, false);
    }

    @Test
    void globalScopeIsOneAllowanceForAll() {
        apply(policy("all", List.of("global"), List.of(), Map.of()));

        assertThat(rig.ask(agent, new Request()).allowed()).isTrue();
        assertThat(rig.ask(agent, new Request().tenant("other")).reason()).isEqualTo(Reason.RATE_EXCEEDED);
    }

    @Test
    void matchTakesValuesListsGlobsAndRanges() {
        apply(policy(
                "m",
                List.of("global"),
                List.of(),
                Map.of(
                        "plan",
                        List.of("paid", "trial"),
                        "route",
                        List.of("/v1/*"),
                        "ip",
                        List.of("10.0.0.0/8", "2001:db8::1"))));
        Request request =
                new Request().attribute("plan", "trial").route("/v1/a/b").ip("10.9.8.7");

        assertThat(policyFor(request)).isEqualTo("m");
        assertThat(policyFor(request.ip("2001:DB8:0::1"))).isEqualTo("m");
        assertThat(policyFor(request.ip("11.0.0.1"))).isNull();
        assertThat(policyFor(request.ip("10.0.0.1").route("/v2/a"))).isNull();
        assertThat(policyFor(request.route("/v1/").attribute("plan", "free"))).isNull();
        assertThat(policyFor(request.attribute("plan", null))).isNull();
    }

    @Test
    void everySpellingOfAnAddressIsOneKey() {
        apply(policy("ip", List.of("ip"), List.of(), Map.of()));

        assertThat(rig.ask(agent, new Request().ip("203.0.113.9")).allowed()).isTrue();
        assertThat(rig.ask(agent, new Request().ip("::ffff:cb00:7109")).allowed())
                .isFalse();
    }

    @Test
    void overrideReplacesOnlyWhereItApplies() {
        apply(
                policy("base", List.of("tenant"), List.of(), Map.of()),
                Policy.of("acme", "tenant", new Rate(60, Duration.ofMinutes(1)), 2).toBuilder()
                        .key(List.of("acme"))
                        .replaces(List.of("base"))
                        .build());

        assertThat(twice(new Request().tenant("acme"))).containsExactly(true, true);
        assertThat(policyFor(new Request().tenant("acme"))).isEqualTo("acme");
        assertThat(twice(new Request().tenant("other"))).containsExactly(true, false);
    }

    @Test
    void credentialsUsersAndAddressesReachTheLedgerOnlyAsDigests() {
        List<String> written = new ArrayList<>();
        rig.cluster.coordinators.observe((move, outcome) -> written.add(move.toString()));
        SimulatedAgent eu = rig.join("eu");
        eu.up.tap(message -> written.add(message.toString()));
        apply(policy(
                "s",
                List.of("tenant", "user", "email"),
                List.of("acme", "secret-user", "e"),
                Map.of("credential", List.of("secret-key"), "ip", List.of("203.0.113.9/32"))));

        Decision decision = rig.ask(
                eu,
                new Request()
                        .tenant("acme")
                        .user("secret-user")
                        .credential("secret-key")
                        .ip("203.0.113.9")
                        .attribute("email", "e"));

        assertThat(decision.reason()).isEqualTo(Reason.OK);
        assertThat(String.join("\n", written))
                .contains("label=acme, digest:")
                .doesNotContain("secret-user", "secret-key", "203.0.113.9");
    }

    private static Policy policy(String id, List<String> scope, List<String> key, Map<String, List<String>> match) {
        return Policy.of(id, "global", new Rate(1, Duration.ofMinutes(1)), 1).toBuilder()
                .scope(scope)
                .key(key)
                .match(match)
                .build();
    }

    private void apply(Policy... policies) {
        rig.apply(policies);
        rig.run(0.1);
    }

    private String policyFor(Request request) {
        return rig.ask(agent, request.cost(0)).policyId();
    }

    private List<Boolean> twice(Request request) {
        return List.of(
                rig.ask(agent, request).allowed(), rig.ask(agent, request).allowed());
    }
}
