package io.headgate.policyfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.headgate.model.policy.Rate;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantitiesTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30000/minute            | 30000   | PT1M    | 30000/minute
            500/s                   | 500     | PT1S    | 500/s
            100 per minute          | 100     | PT1M    | 100/minute
            100 Requests PER Minute | 100     | PT1M    | 100/minute
            10/30s                  | 10      | PT30S   | 10/30s
            10 / 2 HOURS            | 10      | PT2H    | 10/2h
            10r/m                   | 10      | PT1M    | 10/minute
            1/ms                    | 1       | PT0.001S| 1/1ms
            1,000,000/day           | 1000000 | P1D     | 1000000/day
            30 000/week             | 30000   | P7D     | 30000/7d
            2.5/s                   | 5       | PT2S    | 5/2s
            0.125/s                 | 1       | PT8S    | 1/8s
            """)
    void readsAndWritesRates(String text, long tokens, Duration period, String written) {
        assertThat(Rates.parse(text)).isEqualTo(new Rate(tokens, period));
        assertThat(Rates.format(new Rate(tokens, period))).isEqualTo(written);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,000/s      | could be a fraction or thousands; write 1000 or 1
            1.500/s      | could be a fraction or thousands; write 1500 or 1.5
            1.234/s      | write 1234 or 1.2340
            1,5/s        | is not a number
            100          | is not a count and a period
            10k/s        | is not a count and a period
            100/30       | needs a unit
            100/month    | write days, like 30d
            100/minuet   | is not a unit of time
            0/s          | the count must be from 1
            -5/s         | is negative
            1/0s         | the period must be from 1ms
            1e30/s       | the count must be from 1
            1e-30/s      | the period must be from 1ms
            200000000/s  | must be at most 100000000/s
            """)
    void refusesARateWithItsCause(String text, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> Rates.parse(text)).withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({"500ms,PT0.5S,500ms", "10 Seconds,PT10S,10s", "1.5h,PT90M,90m", "1m30s,PT90S,90s", "0,PT0S,0s"})
    void readsAndWritesDurations(String text, Duration duration, String written) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
        assertThat(Durations.format(duration)).isEqualTo(written);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.000s | could be a fraction or thousands
            1m30   | needs a unit
            0.5ms  | not a whole number of milliseconds
            soon   | is not a duration
            ''     | is not a duration
            """)
    void refusesADurationWithItsCause(String text, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Durations.parse(text))
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({"6000,6000", "6_000,6000", "6000.0,6000", "6e3,6000", "010,10", "1.000.000,1000000"})
    void readsWholeNumbers(String text, long number) {
        assertThat(Numbers.whole(text)).isEqualTo(number);
    }

    @ParameterizedTest
    @CsvSource({"6.000,could be a fraction", "1.5,not a whole number", "0x10,not a number", "lots,not a number"})
    void refusesOtherNumbers(String text, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Numbers.whole(text))
                .withMessageContaining(cause);
    }
}
