package io.headgate.chaos.workload;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * The policies of a run under faults. Each burst refills within a second, or its key is new, so the ceiling leaves
 * a double spend next to no room to hide in.
 */
public final class Plans {
    public static final Duration LEASE = Duration.ofSeconds(3);

    /** Every region asks for more than the whole rate, all the time. */
    public static final Plan SATURATED = plan("saturated", 600, 6);

    /** The same, while operators keep making new versions of it. */
    public static final Plan EDITED = plan("edited", 600, 6);

    /** The regions that ask keep changing, so shares are on the move when a fault strikes. */
    public static final Plan MOVING = plan("moving", 600, 6);

    /** The bucket fills, and then every region drains it at once. */
    public static final Plan PULSED = plan("pulsed", 360, 6);

    /** New keys with almost no refill: a token that comes back from a crash or a fork shows. */
    public static final Plan SLOW = plan("trickled", 6, 12);

    /** A new key's whole burst is admitted only if a leader can gather it from every agent. */
    public static final Plan PROBE = plan("probe", 1_800, 30).with("max_wait", "2s");

    /** New keys that are spent slowly and asked for ever after: nothing may bring back a spent token. */
    public static final Plan QUOTA = leased(Plan.ofWindow("quota", "fixed_window", 20, windowThatDoesNotEndSoon()));

    public static final Plan SLIDING = leased(Plan.ofWindow("sliding", "sliding_window", 6, Duration.ofSeconds(2)));

    public static final List<Plan> ALL = List.of(SATURATED, EDITED, MOVING, PULSED, SLOW, PROBE, QUOTA, SLIDING);

    private Plans() {}

    private static Plan plan(String id, long perMinute, long burst) {
        return leased(new Plan(id, "tenant", perMinute, burst));
    }

    /** Windows are counted from 1970. Even a wall clock that is hours wrong must stay within this one. */
    private static Duration windowThatDoesNotEndSoon() {
        long today = TimeUnit.MILLISECONDS.toDays(System.currentTimeMillis());
        return Duration.ofDays(LongStream.iterate(366, days -> days - 1)
                .filter(days -> (today - 2) / days == (today + 2) / days)
                .findFirst()
                .orElseThrow());
    }

    private static Plan leased(Plan plan) {
        return plan.with("lease_duration", LEASE.toSeconds() + "s").with("max_wait", "200ms");
    }
}
