package io.headgate.policyfile;

import static io.headgate.policyfile.Samples.BASIC;
import static io.headgate.policyfile.Samples.basicWith;
import static io.headgate.policyfile.Samples.read;
import static io.headgate.policyfile.Samples.refusal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            burst_capcity: 5              | burst_capcity: unknown field; did you mean burst_capacity?
            leaseDuration: 5s             | leaseDuration: unknown field; did you mean lease_duration?
            rate: 5/s                     | rate: unknown field; did you mean sustained_rate?
            colour: red                   | colour: unknown field; expected one of id, version,
            burst_capacity: 20            | burst_capacity: given twice; the first is on line 5
            lease_duration: 10            | lease_duration: '10' needs a unit
            lease_duration: 10ms          | lease_duration: must be from 1s to 7d
            max_wait: 1e30d               | max_wait: must be from 0s to 60s
            max_wait: [1s]                | max_wait: expected a single value, not a list
            version: -1                   | version: '-1' is negative
            key:                          | key: has no value
            key: []                       | key: the list is empty
            key: [a, b]                   | key: needs one value for each of [tenant]
            match:                        | match: has no value
            match: paid                   | match: expected attributes and their values
            match: {plan: []}             | match.plan: needs 1 to 10000 values
            match: {plan: a, plan: b}     | match.plan: given twice
            match: {user: a, user_id: b}  | match.user_id: names user twice
            match: {ip: 10.0.0.0/33}      | match.ip: the prefix length must be from 0 to 32
            match: {plan: ! free}         | ! starts a YAML tag
            match: {route: */admin}       | * starts an alias
            replaces: api                 | replaces: a policy cannot replace itself
            action: enforc                | action: unknown value; did you mean enforce?
            algorithm: fixed-window       | algorithm: unknown value; did you mean fixed_window?
            enforcement: reginal          | enforcement: unknown value; did you mean regional?
            on_disconnect: emergency      | on_disconnect: needs its figures; write {emergency: 100}
            on_disconnect: {emergency: 0} | on_disconnect: the reserve must be from 1
            on_disconnect: {emergncy: 9}  | on_disconnect.emergncy: unknown field; did you mean emergency?
            on_disconnect: {local: 9}     | on_disconnect.local: expected {local: {rate: 10/s
            on_disconnect: {local: {rate: 1/s}} | on_disconnect.local: 'burst' is missing
            on_disconnect: {emergency: {tokens: 1, for: 8d}} | on_disconnect: 'for' must be from 1s to 7d
            on_disconnect: {}             | on_disconnect: needs one mode
            rollout: {percent: 101}       | rollout.percent: must be from 0 to 100
            rollout: {regions: []}        | rollout.regions: the list is empty
            rollout: {regions: [a b]}     | rollout: a region has 1 to 63 letters
            effective_at: 2027-01-01      | effective_at: '2027-01-01' is not a date, a time and a zone
            window: month                 | window: is for algorithm: fixed_window or sliding_window;
            owner: a: b                   | not valid YAML or JSON at column 13
            """)
    void aBadFieldIsRefusedWithItsLineAndCause(String field, String message) {
        assertThat(refusal(basicWith(field))).startsWith("p.yaml:6: " + message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"scope", "sustained_rate", "burst_capacity"})
    void aMissingFieldIsNamedAtTheStartOfItsPolicy(String field) {
        assertThat(refusal(BASIC.replaceAll("    " + field + ".*\n", "")))
                .startsWith("p.yaml:2: " + field + ": missing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing\n", "---\n", "{}", "[]", "policies:", "policies: []"})
    void aFileWithNoPoliciesIsRefused(String text) {
        assertThat(refusal(text)).startsWith("p.yaml: has no policies");
    }

    @Test
    void aWrongTopLevelIsExplained() {
        assertThat(refusal(BASIC.replace("policies", "polices"))).endsWith("did you mean policies?");
        assertThat(refusal(BASIC + "scope: ip")).startsWith("p.yaml:6: scope: unknown field at the top level");
        assertThat(refusal(BASIC.replace("- id", "  id"))).startsWith("p.yaml:1: policies: expected a list");
        assertThat(refusal("hello")).startsWith("p.yaml:1: expected 'policies:'");
    }

    @Test
    void anIdMayNotRepeatEvenInAnotherDocument() {
        assertThat(refusal(BASIC + "---\n" + BASIC))
                .isEqualTo("p.yaml:8: id: api is already the id of the policy on line 2");
    }

    @Test
    void aFieldMayNotRepeatBesideAMerge() {
        assertThat(refusal("""
                - &base {id: a, scope: tenant, sustained_rate: 1/s, burst_capacity: 7}
                - <<: *base
                  id: b
                  burst_capacity: 8
                  burst_capacity: 9
                """)).startsWith("p.yaml:5: burst_capacity: given twice");
    }

    @Test
    void replacesMayNotFormACycle() {
        String text = basicWith("replaces: web") + "---\n" + BASIC.replace("api", "web") + "    replaces: api";

        assertThat(refusal(text)).startsWith("p.yaml:6: replaces: api replaces a policy that leads back to it");
    }

    @Test
    void aBadAddressInALongListIsFoundByItsOwnLine() {
        assertThat(refusal(basicWith("match:\n      ip:\n        - 10.0.0.1\n        - 10.0.0.256")))
                .isEqualTo("p.yaml:9: match.ip: not an IPv4 or IPv6 address");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "key: [s3cret, s3cret]",
                "key: {s3cret: s3cret}",
                "key: *s3cret",
                "key: !s3cret",
                "key: !s3cret!x y",
                "key: 's3cret",
                "key: s3cret: s3cret",
                "key:s3cret",
                "match: {ip: s3cret}",
                "match: {credential: a, s3cret}",
                "match: {credential:s3cret}",
                "match: {credential: [s3cret}"
            })
    void noMessageRepeatsAValueThatMayBeSecret(String field) {
        assertThat(refusal(basicWith(field))).startsWith("p.yaml:").doesNotContain("s3cret");
    }

    @Test
    void textInAnotherEncodingIsRefusedRatherThanMisread() {
        assertThatThrownBy(() -> read(basicWith("key: Zoë").getBytes(ISO_8859_1)))
                .hasMessage("p.yaml: not UTF-8 text; save it as UTF-8");
        assertThat(refusal(basicWith("key: a\0"))).isEqualTo("p.yaml:6: the control character U+0000 is not allowed");
    }

    @Test
    void aFileMayFillTheCapButNotPassIt() {
        String full = BASIC + "#".repeat(PolicyFile.MAX_BYTES - BASIC.length());

        assertThat(read(full).policies()).hasSize(1);
        assertThat(refusal(full + "#")).startsWith("p.yaml: larger than 32 MiB");
    }

    @Test
    void aliasesMayNotExpandPastTheCap() {
        StringBuilder text = new StringBuilder("- &a0 [x, x]\n");
        for (int i = 1; i < 60; i++) {
            text.append("- &a%d [*a%d, *a%d]\n".formatted(i, i - 1, i - 1));
        }

        assertThat(refusal(text.toString())).contains("with its aliases written out, the file is larger than 32 MiB");
        assertThat(refusal("&a {<<: *a}")).contains("no such anchor ends before it");
    }

    @Test
    void deepNestingIsRefusedBeforeItOverflowsTheStack() {
        assertThat(refusal("[".repeat(100_000))).isEqualTo("p.yaml:1: nested more than 32 levels deep");
    }

    @Test
    void damagedFilesAreReadOrRefusedButNeverCrash() {
        String sample = basicWith("match: &m {ip: [10.0.0.0/8], a: \"\\u00e9\\U0001F600\"}\n    max_wait: 1.5s")
                + "  - {<<: {scope: ip}, id: b, match: *m, sustained_rate: 2.5/3s, burst_capacity: 1e3}\n";
        String damage = "{}[]:,-?&*!|>'\"%#<\\ \t\n.019eF/~";
        Random random = new Random(1);
        for (int i = 0; i < 5_000; i++) {
            StringBuilder text = new StringBuilder(sample);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.length());
                text.replace(at, at + random.nextInt(3), "" + damage.charAt(random.nextInt(damage.length())));
            }
            assertThat(refusal(text.toString())).as("%s", text).matches("(?s)accepted|p\\.yaml:.*");
        }
    }
}
