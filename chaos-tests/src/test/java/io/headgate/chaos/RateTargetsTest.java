package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The targets that need a quiet machine, with the default {@code max_wait}. */
@Tag("measure")
@Tag("rates")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RateTargetsTest {
    private static final Plan ONE_A_MINUTE = new Plan("one-a-minute", "tenant", 1, 1);
    private static final FaultScenario.Pace PACE = new FaultScenario.Pace(
            Duration.ofSeconds(10), 1, 6, Duration.ofSeconds(20), Duration.ofSeconds(5), Duration.ofSeconds(10));
    private static final Plan API = PACE.api();

    @RegisterExtension
    static final Run RUN = new Run(List.of(API, FaultScenario.PATIENT_API, ONE_A_MINUTE));

    @Test
    @Order(1)
    void aNewTenantSpendsItsWholeBurstInOneRegionOfAClusterThatHasJustStarted() throws IOException {
        Outcomes.assertSpendsWholeBurst(RUN, API, "eu", "just started");
    }

    @Test
    @Order(2)
    void oneAMinuteSpentInOneRegionIsAdmittedInAnotherAMinuteLater() throws IOException, InterruptedException {
        Ask ask = ONE_A_MINUTE.ask("acme", 1);
        assertThat(RUN.client().call("us", ask)).matches(Call::admitted);
        Call refusal = RUN.client().call("eu", ask);
        assertThat(refusal.retryAfterMillis()).as("%s", refusal).isBetween(58_000L, 62_000L);

        Outcomes.assertRetryIsAdmitted(RUN, refusal);

        Run.assertCeilingHolds(ONE_A_MINUTE, RUN.client().history(ONE_A_MINUTE, ask.key()));
        RUN.report("1/minute: the stated wait in a second region", refusal.retryAfterMillis() / 1e3, "s");
    }

    @Test
    @Order(3)
    void aNewTenantSpendsItsWholeBurstInOneRegionOfAClusterInUse() throws IOException {
        Outcomes.assertSpendsWholeBurst(RUN, API, "ap", "in use");
    }

    @Test
    @Order(4)
    void theBusyRegionGetsNearlyAllOfTheRate() throws IOException, InterruptedException {
        FaultScenario.Rates rates = new FaultScenario(RUN, PACE).play();

        SoftAssertions.assertSoftly(targets -> {
            targets.assertThat(rates.steady()).as("one busy region").isGreaterThanOrEqualTo(99);
            targets.assertThat(rates.worstAfterShift())
                    .as("after the worst shift")
                    .isGreaterThanOrEqualTo(97);
            targets.assertThat(rates.throughFailover())
                    .as("through the failover")
                    .isGreaterThanOrEqualTo(97);
        });
    }
}
