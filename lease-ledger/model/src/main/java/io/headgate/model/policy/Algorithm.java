package io.headgate.model.policy;

import java.time.Duration;

/** How a spent token comes back. */
public sealed interface Algorithm {
    Algorithm TOKEN_BUCKET = new TokenBucket();

    /** The name in policy files. */
    String wireName();

    /** Continuously, at the sustained rate. */
    record TokenBucket() implements Algorithm {
        @Override
        public String wireName() {
            return "token_bucket";
        }
    }

    /** A limit with no rate: each token comes back whole, at most one period after it was spent. */
    sealed interface Quota extends Algorithm {
        Duration period();

        /** Whether it lasts a day or more. Each key that is used then has an account, which records its usage. */
        default boolean isLong() {
            return period().toDays() >= 1;
        }
    }

    /** When the next window begins. */
    record FixedWindow(Window window) implements Quota {
        @Override
        public Duration period() {
            return window.length();
        }

        @Override
        public String wireName() {
            return "fixed_window";
        }
    }

    /** One window after it was spent. */
    record SlidingWindow(Duration period) implements Quota {
        public SlidingWindow {
            Window.checkLength("window", period);
        }

        @Override
        public String wireName() {
            return "sliding_window";
        }
    }

    /** When the caller releases it, or else after {@code period}, the hold timeout. */
    record Concurrency(Duration period) implements Quota {
        public Concurrency {
            Window.checkLength("hold_timeout", period);
        }

        @Override
        public String wireName() {
            return "concurrency";
        }
    }
}
