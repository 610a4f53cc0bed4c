package io.headgate.agent.scripted;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import java.time.Duration;

/** Policies under which nothing refills, lapses or times out while a test runs, however slowly. */
public final class Policies {
    private Policies() {}

    /** One token a day, with the scope as its id. */
    public static Policy daily(String scope, long burstTokens) {
        return patient(Policy.of(scope, scope, new Rate(1, Duration.ofDays(1)), burstTokens));
    }

    /** A concurrency limit, with the scope as its id. */
    public static Policy atOnce(String scope, long limitTokens) {
        return patient(Policy.of(scope, scope, new Algorithm.Concurrency(Duration.ofHours(1)), limitTokens));
    }

    /** A sliding window, which refunds whole tokens where a bucket rounds a millionth of one away. */
    public static Policy hourly(String scope, long limitTokens) {
        return patient(Policy.of(scope, scope, new Algorithm.SlidingWindow(Duration.ofHours(1)), limitTokens));
    }

    private static Policy patient(Policy policy) {
        return policy.toBuilder()
                .leaseDuration(Duration.ofHours(1))
                .maxWait(Policy.LONGEST_MAX_WAIT)
                .build();
    }
}
