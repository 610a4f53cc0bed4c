package io.headgate.policyfile;

import static io.headgate.policyfile.Samples.BASIC;
import static io.headgate.policyfile.Samples.basicWith;
import static io.headgate.policyfile.Samples.first;
import static io.headgate.policyfile.Samples.read;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.Limit;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyFileTest {
    private static final Policy API = Policy.of("api", "tenant", new Rate(100, Duration.ofMinutes(1)), 10);

    @Test
    void readsEveryField() {
        PolicyFile file = read("""
                policies:
                  - id: acme
                    version: 3
                    owner: billing team
                    scope: [tenant_id, route]
                    key: [acme, /v1/search]
                    match: {plan: paid, ip: [10.0.0.0/8, 2001:db8::/32]}
                    replaces: paid-api
                    sustained_rate: 30000/minute
                    burst_capacity: 6000
                    lease_duration: 1m
                    max_wait: 0
                    on_disconnect: deny
                    action: Enforce
                    algorithm: token_bucket
                    enforcement: global
                """);

        Policy expected = new Policy(
                "acme",
                List.of("tenant", "route"),
                List.of("acme", "/v1/search"),
                Map.of("plan", List.of("paid"), "ip", List.of("10.0.0.0/8", "2001:db8::/32")),
                List.of("paid-api"),
                new Rate(30_000, Duration.ofMinutes(1)),
                6_000,
                Duration.ofMinutes(1),
                Duration.ZERO,
                "billing team",
                OnDisconnect.DENY,
                Enforcement.GLOBAL,
                Action.ENFORCE,
                Rollout.EVERYWHERE,
                0,
                Algorithm.TOKEN_BUCKET,
                false,
                null);
        assertThat(file.policies()).containsExactly(new PolicyVersion(expected, 3));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                BASIC,
                "---\n" + BASIC + "---\n# nothing more\n",
                BASIC + "    owner:\n    replaces: ~\n    max_wait: null\n    match: {}\n",
                "{id: api, scope: tenant, sustained_rate: 100/minute, burst_capacity: 10}",
                "- {id: api, scope: [tenant], sustained_rate: 100 per minute, burst_capacity: '10'}",
                """
                {\r
                \t"policies": [\r
                \t\t{"id":"api",\t"scope":"tenant","sustained_rate":"100\\/minute","burst_capacity":10.0}\r
                \t]\r
                }\r
                """
            })
    void everyLayoutGivesTheSamePolicy(String text) {
        assertThat(read(text).policies()).containsExactly(new PolicyVersion(API, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkNamesTheEncoding(String encoding) {
        byte[] bytes = ("\uFEFF" + basicWith("key: Zoë")).getBytes(Charset.forName(encoding));

        assertThat(read(bytes).policies().get(0).policy().key()).containsExactly("Zoë");
    }

    @Test
    void valuesStayAsWritten() {
        assertThat(first(basicWith("match: {plan: [010, yes, NO, 1.10, 1e3, 0x1F, true, 2027-01-31, 'null']}"))
                        .match()
                        .get("plan"))
                .containsExactly("010", "yes", "NO", "1.10", "1e3", "0x1F", "true", "2027-01-31", "null");
    }

    @Test
    void severalDocumentsAreOneList() {
        assertThat(read(BASIC + "---\n" + BASIC.replace("api", "web")).policies())
                .extracting(each -> each.policy().id())
                .containsExactly("api", "web");
    }

    @Test
    void manyPoliciesMayMergeOneAnchor() {
        StringBuilder text =
                new StringBuilder("- &base {id: p, scope: tenant, sustained_rate: 1/s, burst_capacity: 7}\n");
        for (int i = 0; i < 1_000; i++) {
            text.append("- {id: p").append(i).append(", <<: *base}\n");
        }

        assertThat(read(text.toString()).policies())
                .hasSize(1_001)
                .allMatch(each -> each.policy().burstTokens() == 7);
    }

    @Test
    void listsAReplacedPolicyThatTheFileLacks() {
        PolicyFile file = read(basicWith("replaces: [old, gone]")
                + "  - {id: old, scope: ip, sustained_rate: 1/s, burst_capacity: 1}");

        assertThat(file.outsideReferences())
                .singleElement()
                .asString()
                .startsWith("p.yaml:6: replaces: gone is not in this file");
    }

    @Test
    void warnsOfWhatWouldSilentlyLimitNothing() {
        PolicyFile file = read(basicWith("key: acme-*").replace("tenant", "tennant") + "    match: {plan: a, tier: b}");

        assertThat(file.warnings())
                .containsExactly(
                        "p.yaml:6: key: * is only a star in a key; use match for a pattern",
                        "p.yaml:3: scope: tennant is a custom attribute; did you mean tenant?");
    }

    @ParameterizedTest
    @CsvSource({"ｔｅｎａｎｔ, tenant", "tenantId, tenant", "client_ip, ip", "API-Key, credential"})
    void warnsOfAnotherNameForABuiltInAttribute(String name, String likely) {
        assertThat(read(basicWith("match: {client_id: a, user_tier: b}").replace("tenant", name))
                        .warnings())
                .containsExactly("p.yaml:3: scope: " + name + " is a custom attribute; did you mean " + likely + "?");
    }

    @Test
    void readsActionsRolloutsAndTimesAndWritesThemBack() {
        PolicyFile file = Samples.read("""
                - {id: a, scope: ip, sustained_rate: 1/s, burst_capacity: 1, action: Shadow, effective_at: 2027-03-01 10:00:00+01:00,
                   rollout: {regions: [us, eu], percent: 12.5%}}
                - {id: b, scope: tenant, key: acme, action: exempt}
                """);

        assertThat(file.policies().get(0).policy())
                .returns(Action.SHADOW, Policy::action)
                .returns(new Rollout(List.of("eu", "us"), 1_250), Policy::rollout);
        assertThat(file.policies().get(1).policy().limit()).isEqualTo(Limit.ZERO);
        assertThat(file.effectiveAt()).containsExactly(Map.entry("a", Instant.parse("2027-03-01T09:00:00Z")));
        assertThat(Samples.read(PolicyWriter.yaml(PolicyWriter.document(file.policies())))
                        .policies())
                .isEqualTo(file.policies());
        assertThat(Samples.refusal("{id: b, scope: ip, action: block, burst_capacity: 1}"))
                .contains("burst_capacity: has no meaning with action: block");
    }

    @Test
    void idMayComeFromOutsideAndHalfASurrogatePairIsRefused() throws IOException {
        byte[] body = "{scope: ip, sustained_rate: 1/s, burst_capacity: 1}".getBytes(StandardCharsets.UTF_8);

        assertThat(PolicyFile.readOne("body", new ByteArrayInputStream(body), "a")
                        .policies()
                        .get(0)
                        .policy()
                        .id())
                .isEqualTo("a");
        assertThat(Samples.refusal("{id: b, scope: ip, action: block, owner: \"\\ud800 a\"}"))
                .contains("owner: has half of a surrogate pair");
    }
}
