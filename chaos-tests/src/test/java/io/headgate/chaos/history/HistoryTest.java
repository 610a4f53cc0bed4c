package io.headgate.chaos.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.simulator.check.Admission;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private final History history = new History(List.of(
            call(25, 200, 4), call(10, 200, 1), call(12, 429, 100), call(20, 200, 2), call(13, Call.NO_ANSWER, 100)));

    @Test
    void onlyAdmittedCallsCountAndEachSpansItsRoundTrip() {
        assertThat(history.admissions())
                .containsExactly(new Admission(9, 10, 1), new Admission(19, 20, 2), new Admission(24, 25, 4));
    }

    @Test
    void aWindowHasItsStartButNotItsEnd() {
        assertThat(history.answeredIn(10, Duration.ofNanos(15)).admittedCost()).isEqualTo(3);
    }

    @Test
    void findsTheFirstWindowThatAdmittedEnough() {
        assertThat(history.firstWindowAdmitting(3, Duration.ofNanos(11))).hasValue(10);
        assertThat(history.firstWindowAdmitting(3, Duration.ofNanos(10))).hasValue(20);
        assertThat(history.firstWindowAdmitting(7, Duration.ofNanos(10))).isEmpty();
    }

    private static Call call(long receivedNanos, int status, long cost) {
        return new Call(
                "us", new Ask("api", "tenant_id", "acme", cost), receivedNanos - 1, receivedNanos, status, "", null);
    }
}
