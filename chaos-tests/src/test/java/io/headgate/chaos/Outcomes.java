package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;

/** What a client should get from any healthy cluster, for both the tests and the measurements to check. */
final class Outcomes {
    private static final int REQUESTS_IN_A_BURST = 120;

    private Outcomes() {}

    /** A tenant never seen before asks for exactly its burst, all at once and all in one region. */
    static void assertSpendsWholeBurst(Run run, Plan plan, String region, String when) throws IOException {
        Ask part = plan.ask("new-" + System.nanoTime(), plan.burst() / REQUESTS_IN_A_BURST);
        long startNanos = System.nanoTime();
        for (int i = 0; i < REQUESTS_IN_A_BURST; i++) {
            run.client().send(region, part);
        }
        run.client().awaitAnswers();
        long elapsedNanos = System.nanoTime() - startNanos;

        History history = run.client().history(plan, part.key());
        Run.assertCeilingHolds(plan, history);
        assertThat(history.admittedCost())
                .as(
                        "a new tenant's burst of %s in %s, %s; first refusal: %s",
                        plan.id(),
                        region,
                        when,
                        history.calls().stream().filter(Call::refused).findFirst())
                .isEqualTo(plan.burst());
        run.report(
                "a new tenant's whole burst of " + plan.id() + " in " + region + ", " + when, elapsedNanos / 1e9, "s");
    }

    /** Waits exactly as long as the refusal said, and asks again in the same region. */
    static void assertRetryIsAdmitted(Run run, Call refusal) throws InterruptedException {
        assertThat(refusal.reason()).as("%s", refusal).isEqualTo("rate_exceeded");
        assertThat(refusal.retryAfterMillis()).as("%s", refusal).isPositive();

        Thread.sleep(refusal.retryAfterMillis());
        Call retry = run.client().call(refusal.region(), refusal.ask());

        assertThat(retry.admitted()).as("%s, after %s", retry, refusal).isTrue();
    }
}
