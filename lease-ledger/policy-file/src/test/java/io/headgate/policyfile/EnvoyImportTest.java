package io.headgate.policyfile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.DescriptorUnit;
import io.headgate.model.policy.PolicyVersion;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvoyImportTest {
    private static final String CONFIG = """
            domain: edge
            descriptors:
              - key: remote_address
                value: 203.0.113.9
                rate_limit: {unit: Minute, requests_per_unit: 10, name: office, replaces: [{name: everyone}]}
                quota_mode: yes
              - key: plan
                value: 010
                descriptors:
                  - {key: path, value: /a*, share_threshold: true, rate_limit: {unlimited: true}}
                  - {key: path, value: "*", shadow_mode: true, rate_limit: {unit: month, requests_per_unit: 0}}
            """;

    @Test
    void whatIsImportedReadsBackAsTheSamePolicies() throws IOException {
        List<PolicyVersion> policies = imported(CONFIG).policies();

        assertThat(Samples.read(PolicyWriter.yaml(PolicyWriter.document(policies)))
                        .policies())
                .isEqualTo(policies);
        assertThat(policies.stream()
                        .limit(4)
                        .map(each -> each.policy().descriptor().entries() + " "
                                + each.policy().action()))
                .containsExactly(
                        "[remote_address=203.0.113.9] ENFORCE",
                        "[plan=010] EXEMPT",
                        "[plan=010, path=/a*] EXEMPT",
                        "[plan=010, path=*] BLOCK");
        assertThat(policies).hasSize(4 + DescriptorUnit.values().length);
    }

    @Test
    void anIdDependsOnlyOnTheNodesPlace() throws IOException {
        String edited = CONFIG.replace("Minute", "day")
                .replace("10,", "0,")
                .replace("unlimited: true", "unit: hour, requests_per_unit: 5");

        assertThat(ids(edited)).isEqualTo(ids(CONFIG)).doesNotHaveDuplicates();
        assertThat(ids(CONFIG).get(0)).matches("envoy\\.edge\\.remote_address\\.[0-9a-f]{16}");
        assertThat(
                        ids(
                                "{domain: d, descriptors: [{key: a_b, value: c}, {key: a, value: b_c}, {key: a.b}, {key: a b}, {key: a_b}]}"))
                .doesNotHaveDuplicates();
    }

    @Test
    void theLedgerGetsNoValueThatCouldNameAClient() throws IOException {
        KeyDigest digest = new KeyDigest(1, 2);
        List<PolicyVersion> stored = imported(CONFIG).policies().stream()
                .map(each -> new PolicyVersion(each.policy().digested(digest), 1))
                .toList();

        assertThat(PolicyWriter.yaml(PolicyWriter.document(stored)))
                .doesNotContain("203.0.113")
                .contains(KeyDigest.format(digest.of("203.0.113.9")), "010", "/a*");
        assertThat(stored.get(0).policy().digested(digest))
                .isEqualTo(stored.get(0).policy());
    }

    @Test
    void whatChangesNoDecisionIsDroppedByName() throws IOException {
        String config = """
                domain: edge
                descriptors:
                  - {key: a, detailed_metric: true, value_to_metric: false, metadata: {any: [thing]}}
                  - {key: b, detailed_metric: true, rate_limit: {unit: day}}
                """;

        assertThat(imported(config).warnings())
                .satisfiesExactly(
                        warning -> assertThat(warning).startsWith("e.yaml:3: detailed_metric: not carried over"),
                        warning -> assertThat(warning).startsWith("e.yaml:3: metadata: not carried over"),
                        warning ->
                                assertThat(warning).startsWith("e.yaml:4: requests_per_unit: missing, which means 0"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            rate_limit: {unlimied: true}                           | unlimied: unknown field; did you mean unlimited?
            unlimied: true                                         | unlimied: unknown field; did you mean unlimited?
            unlimited: true                                        | unlimited: belongs under rate_limit
            rate_limit: {unit: day, shadow_mode: true}             | shadow_mode: belongs in a descriptor
            rate_limit: {unit: minutes}                            | unit: unknown value; did you mean minute?
            rate_limit: {requests_per_unit: 5}                     | 'unit' is missing
            rate_limit: {unit: day, requests_per_unit: 010}        | requests_per_unit: Envoy's service reads '010' as octal
            rate_limit: {unit: day, requests_per_unit: 4294967296} | requests_per_unit: must be from 0 to 4294967295
            rate_limit: {unit: day, requests_per_unit: -1}         | requests_per_unit: '-1' is negative
            rate_limit: {unit: day, replaces: [a]}                 | replaces: expected '- name:'
            share_threshold: true                                  | share_threshold needs a value with a star
            shadow_mode: maybe                                     | shadow_mode: expected true or false
            value: 'digest:0123456789abcdef'                       | value: is spelt like a digest
            descriptors: {key: b}                                  | descriptors: expected a list
            descriptors: [{key: b*}]                               | a star in a key is not supported
            """)
    void whatCannotBeCarriedOverIsRefusedByName(String fields, String message) {
        assertThatExceptionOfType(PolicyFileException.class)
                .isThrownBy(() -> imported("domain: edge\ndescriptors:\n  - {key: a, " + fields + "}"))
                .withMessageStartingWith("e.yaml:3: " + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            entries: [{key: a}]}, scope: tenant, action: exempt     | descriptor: takes the place of scope
            entries: [{key: a, value: ''}]}, action: exempt         | descriptor.entries.value: has no value
            entries: [{key: a}], unlimited: true}, action: block    | descriptor: unlimited needs action: exempt
            entries: []}, action: exempt                            | descriptor: needs either entries or
            overrides: true}, action: exempt                        | descriptor: a policy for overrides needs
            entrys: [{key: a}]}, action: exempt                     | descriptor.entrys: unknown field; did you mean entries?
            """)
    void aBadDescriptorInAPolicyFileIsRefused(String rest, String message) {
        assertThat(Samples.refusal("{id: p, descriptor: {domain: d, " + rest + "}"))
                .startsWith("p.yaml:1: " + message);
    }

    private static List<String> ids(String config) throws IOException {
        return imported(config).policies().stream()
                .map(each -> each.policy().id())
                .toList();
    }

    private static EnvoyImport imported(String config) throws IOException {
        return new EnvoyImport(EnvoyImport.Options.DEFAULT)
                .read("e.yaml", new ByteArrayInputStream(config.getBytes(UTF_8)));
    }
}
