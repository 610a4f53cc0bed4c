package io.headgate.policyfile;

import static io.headgate.policyfile.Samples.first;
import static io.headgate.policyfile.Samples.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlgorithmsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fixed_window, limit: 1_000, window: Month                        | 1000 each month in UTC
            fixed_window, limit: 3, window: day, time_zone: Asia/Kolkata     | 3 each day in Asia/Kolkata
            fixed_window, limit: 3, window: week, time_zone: +05:30          | 3 each week in +05:30
            fixed_window, limit: 3, window: year                             | 3 each year in UTC
            fixed_window, limit: 3, window: 1w                               | 3 each 7d
            fixed_window, limit: 3, window: hour, charge_refused: true       | 3 each 1h
            sliding_window, limit: 5, window: 15 minutes                     | 5 in any 15m
            sliding_window, limit: 5, window: day                            | 5 in any 1d
            concurrency, limit: 4, hold_timeout: 90s                         | 4 at once
            token_bucket, sustained_rate: 5/s, burst_capacity: 9             | 5/s with a burst of 9
            fixed_window, window: month, action: block                       | 1 each month in UTC
            """)
    void eachAlgorithmIsReadAndWrittenBack(String fields, String words) {
        Policy policy = first(policy(fields));

        assertThat(Algorithms.inWords(policy)).isEqualTo(words);
        assertThat(policy.chargesRefused()).isEqualTo(fields.contains("charge_refused"));
        assertThat(first(PolicyWriter.yaml(PolicyWriter.document(new PolicyVersion(policy, 1)))))
                .isEqualTo(policy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            fixed_window, window: day                                  | limit: missing
            fixed_window, limit: 5                                     | window: missing
            fixed_window, limit: 0, window: day                        | limit: must be from 1 to
            fixed_window, limit: 5, window: 10ms                       | window: must be from 1s to 366d
            fixed_window, limit: 5, window: 60                         | window: '60' needs a unit
            fixed_window, limit: 5, window: monthly                    | window: not a length, like 15m, nor a unit; did you mean month?
            fixed_window, limit: 5, window: 3 months                   | window: write month or year alone
            fixed_window, limit: 5, window: 1d, time_zone: UTC         | time_zone: needs window: day
            fixed_window, limit: 5, window: day, time_zone: europe/rom | time_zone: unknown time zone; did you mean Europe/Rome?
            fixed_window, limit: 5, window: day, time_zone: PST        | time_zone: unknown time zone; write one like
            fixed_window, limit: 5, window: day, burst_capacity: 5     | burst_capacity: is for algorithm: token_bucket;
            fixed_window, limit: 5, window: day, action: exempt        | limit: has no meaning with action: exempt
            fixed_window, limit: 5, window: day, charge_refused: 1     | charge_refused: expected true or false
            sliding_window, limit: 5, window: month                    | window: months and years vary in length
            sliding_window, limit: 5, window: day, time_zone: UTC      | time_zone: is for algorithm: fixed_window;
            concurrency, limit: 5                                      | hold_timeout: missing
            concurrency, limit: 5, window: 1s                          | window: is for algorithm: fixed_window or sliding_window;
            concurrency, limit: 5, hold_timeout: 1s, charge_refused: y | charge_refused: a refused request holds nothing
            """)
    void aFieldThatDoesNotFitItsAlgorithmIsRefused(String fields, String message) {
        assertThat(refusal(policy(fields))).startsWith("p.yaml:1: " + message);
    }

    private static String policy(String fields) {
        return "{id: p, scope: tenant, algorithm: " + fields + "}";
    }
}
