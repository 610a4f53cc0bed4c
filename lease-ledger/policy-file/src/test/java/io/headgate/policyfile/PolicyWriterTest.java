package io.headgate.policyfile;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyWriterTest {
    private static final List<String> PIECES = List.of(
            "a", "010", "yes", "null", "~", "<<", "*", "&", "!", "#", ": ", "- ", " ", "'", "\"", "\\", "\n", "\r",
            "\t", "\033[2J", "\177", "\u0085", "\u009b", "\u202e", "\u2028", "\ufeff", "é", "日", "😀", "---", "${A}",
            ",");

    private static final List<OnDisconnect> MODES = List.of(
            OnDisconnect.DENY,
            new OnDisconnect.Emergency(100, Duration.ofMinutes(1)),
            new OnDisconnect.Local(new Rate(10, Duration.ofSeconds(1)), 20, Duration.ofMinutes(5)));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            on_disconnect: Deny                                      | none
            on_disconnect: {emergency: 100}                          | 100 tokens for each region
            on_disconnect: {local: {rate: 10/s, burst: 10, for: 5m}} | 3010 tokens for each agent in each outage
            enforcement: Regional                                    | none; each region has the whole limit
            enforcement: agent                                       | none; each agent has the whole limit, and starts full
            """)
    void statesTheWorstCaseOvershoot(String field, String overshoot) {
        PolicyVersion policy = Samples.read("{id: a, scope: ip, sustained_rate: 1/s, burst_capacity: 1, " + field + "}")
                .policies()
                .get(0);
        assertThat(PolicyWriter.document(policy)).containsEntry("worst_case_overshoot", overshoot);
    }

    @Test
    void writesTheFieldsInTheOrderPeopleDo() {
        Policy policy = Policy.of("api", "global", new Rate(100, Duration.ofMinutes(1)), 10);

        assertThat(PolicyWriter.yaml(PolicyWriter.document(List.of(new PolicyVersion(policy, 2)))))
                .isEqualTo("""
                        policies:
                          - id: api
                            version: 2
                            scope: global
                            sustained_rate: 100/minute
                            burst_capacity: 10
                            lease_duration: 10s
                            max_wait: 500ms
                            on_disconnect: deny
                            enforcement: global
                            worst_case_overshoot: none
                        """);
    }

    @Test
    void anyTextIsReadBackUnchangedAndNeverWrittenAsRawControlCharacters() {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            Policy policy = new Policy(
                            "010",
                            List.of("tenant", "user"),
                            List.of(text(random), "ann"),
                            Map.of("<<", List.of(text(random), text(random)), "null", List.of(text(random))),
                            List.of("true"),
                            new Rate(1 + random.nextInt(1_000), Duration.ofMillis(1 + random.nextInt(100_000))),
                            1 + random.nextInt(1_000),
                            Duration.ofSeconds(1 + random.nextInt(100_000)),
                            Duration.ofMillis(random.nextInt(60_000)),
                            text(random),
                            MODES.get(i % MODES.size()),
                            i % 2 == 0 ? Enforcement.GLOBAL : Enforcement.REGIONAL,
                            Action.ENFORCE,
                            Rollout.EVERYWHERE,
                            0,
                            Algorithm.TOKEN_BUCKET,
                            false,
                            null)
                    .digested(new KeyDigest(1, 2));
            PolicyVersion versioned = new PolicyVersion(policy, i);

            String yaml = PolicyWriter.yaml(PolicyWriter.document(versioned));

            assertThat(Samples.read(yaml).policies()).as("%s", yaml).containsExactly(versioned);
            assertThat(yaml).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
        }
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        for (int pieces = 1 + random.nextInt(3); pieces > 0; pieces--) {
            text.append(PIECES.get(random.nextInt(PIECES.size())));
        }
        return text.toString();
    }
}
