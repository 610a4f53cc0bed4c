package io.headgate.agent.scripted;

import io.headgate.model.policy.Action;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Policies under which nothing refills, lapses or times out while a test runs, however slowly. */
public final class Policies {
    private Policies() {}

    /** One token a day, with the scope as its id. */
    public static Policy daily(String scope, long burstTokens) {
        return new Policy(
                scope,
                List.of(scope),
                List.of(),
                Map.of(),
                List.of(),
                new Rate(1, Duration.ofDays(1)),
                burstTokens,
                Duration.ofHours(1),
                Policy.LONGEST_MAX_WAIT,
                "",
                OnDisconnect.DENY,
                Enforcement.GLOBAL,
                Action.ENFORCE,
                Rollout.EVERYWHERE,
                0);
    }
}
