package io.headgate.model.policy;

import io.headgate.model.Limit;
import io.headgate.model.Units;
import java.time.Duration;

/** What an agent does once it has been cut off for longer than its leases last. */
public sealed interface OnDisconnect {
    OnDisconnect DENY = new Deny();
    Duration DEFAULT_WINDOW = Duration.ofMinutes(5);
    Duration MIN_WINDOW = Duration.ofSeconds(1);
    Duration MAX_WINDOW = Duration.ofDays(7);

    /** How long after the lapse it still admits anything. */
    Duration window();

    /** Refuses. */
    record Deny() implements OnDisconnect {
        @Override
        public Duration window() {
            return Duration.ZERO;
        }
    }

    /** Spends a reserve of {@code tokens} for each key and region, which only the key's own allowance re-arms. */
    record Emergency(long tokens, Duration window) implements OnDisconnect {
        public Emergency {
            check("the reserve", tokens, window);
        }
    }

    /** Enforces a limit of its own for each key. */
    record Local(Rate rate, long burstTokens, Duration window) implements OnDisconnect {
        public Local {
            check("the burst", burstTokens, window);
        }

        public Limit limit() {
            return new Limit(rate.microsPerDay(), burstTokens * Units.MICROS_PER_TOKEN);
        }
    }

    private static void check(String what, long tokens, Duration window) {
        if (tokens < 1 || tokens > Units.MAX_BURST_TOKENS) {
            throw new InvalidPolicyException("on_disconnect", what + " must be from 1 to " + Units.MAX_BURST_TOKENS);
        }
        if (window.compareTo(MIN_WINDOW) < 0 || window.compareTo(MAX_WINDOW) > 0) {
            throw new InvalidPolicyException("on_disconnect", "'for' must be from 1s to 7d");
        }
    }
}
