package io.headgate.agent;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorUnit;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Window;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One descriptor of a call to Envoy's rate limit service. See {@link Request#descriptors}.
 *
 * @param cost zero checks without spending
 * @param refund whether the cost is given back, and not spent
 * @param override a limit that takes the place of the domain's
 */
public record Descriptor(
        List<Entry> entries,
        long cost,
        boolean refund,
        @Nullable Quota override) {
    /** A key and its value, which may be empty. */
    public record Entry(String key, String value) {
        @Override
        public String toString() {
            return "Entry[" + key + "]";
        }
    }

    /**
     * A limit in Envoy's terms.
     *
     * @param unit null for a limit that has no such window
     * @param name empty if it has none
     */
    public record Quota(long requests, @Nullable DescriptorUnit unit, String name) {
        static Quota of(Policy policy) {
            DescriptorNode node = policy.descriptor();
            String name = node != null ? node.name() : policy.id();
            Algorithm algorithm = policy.algorithm();
            long requests = !policy.action().hasLimit()
                    ? 0
                    : algorithm instanceof Algorithm.Quota
                            ? policy.burstTokens()
                            : policy.sustainedRate().tokens();
            Duration period = algorithm instanceof Algorithm.Quota quota
                    ? quota.period()
                    : policy.sustainedRate().period();
            // Whole days, since a calendar month or year has its average length.
            Duration rounded =
                    algorithm instanceof Algorithm.FixedWindow fixed && fixed.window() instanceof Window.Calendar
                            ? Duration.ofDays(period.toDays())
                            : period;
            return new Quota(
                    requests,
                    algorithm instanceof Algorithm.Concurrency
                            ? null
                            : DescriptorUnit.ofLength(rounded).orElse(null),
                    name);
        }
    }

    /**
     * What became of a descriptor.
     *
     * @param limit the tightest that applies, or null if none does
     * @param remaining {@link Long#MAX_VALUE} if it is unlimited
     * @param resetNanos until that limit gives tokens back, or -1 if that is not known
     */
    public record Status(boolean over, @Nullable Quota limit, long remaining, long resetNanos) {
        static final Status NO_LIMIT = new Status(false, null, 0, -1);
        static final Status UNLIMITED = new Status(false, null, Long.MAX_VALUE, -1);

        /** Refused, by something other than a limit. */
        public static final Status REFUSED = new Status(true, null, 0, -1);
    }

    public Descriptor {
        entries = List.copyOf(entries);
        if (cost < 0) {
            throw new IllegalArgumentException("hits_addend must not be negative");
        }
        if (override != null && (override.unit() == null || override.requests() < 0)) {
            throw new IllegalArgumentException("limit needs requests_per_unit and a unit, from SECOND to YEAR");
        }
    }
}
