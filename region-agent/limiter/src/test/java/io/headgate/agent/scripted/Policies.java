package io.headgate.agent.scripted;

import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import java.time.Duration;

/** Policies under which nothing refills, lapses or times out while a test runs, however slowly. */
public final class Policies {
    private Policies() {}

    /** One token a day, with the scope as its id. */
    public static Policy daily(String scope, long burstTokens) {
        return Policy.of(scope, scope, new Rate(1, Duration.ofDays(1)), burstTokens).toBuilder()
                .leaseDuration(Duration.ofHours(1))
                .maxWait(Policy.LONGEST_MAX_WAIT)
                .build();
    }
}
