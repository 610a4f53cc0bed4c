package io.headgate.benchmarks;

import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import java.time.Duration;

/** A limit, and the state that its keys are in. In both, every request must be admitted. */
public enum Workload {
    /**
     * Every key is many seconds of refill short of full, so a limiter must keep all of them. They are drawn down before
     * each iteration: a rate low enough to lag behind the requests themselves would run a fast limiter dry.
     */
    SLOW_REFILL(3_000, 180_000, 15),

    /** A usual limit, under which a key is full again long before its next request. */
    FAST_REFILL(500, 6_000, 0);

    final long tokensPerSecond;
    final long burstTokens;
    final long secondsShortOfFull;

    Workload(long tokensPerSecond, long burstTokens, long secondsShortOfFull) {
        this.tokensPerSecond = tokensPerSecond;
        this.burstTokens = burstTokens;
        this.secondsShortOfFull = secondsShortOfFull;
    }

    Policy policy() {
        return Policy.of("per-tenant", "tenant", new Rate(tokensPerSecond, Duration.ofSeconds(1)), burstTokens);
    }
}
