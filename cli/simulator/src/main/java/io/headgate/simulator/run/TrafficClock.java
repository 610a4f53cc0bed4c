package io.headgate.simulator.run;

import io.headgate.model.Units;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.headgate.simulator.cluster.Timeline;
import java.time.Duration;
import java.util.List;

/**
 * Keeps the cluster in step with the traffic's time. It skips the rest of a gap once every bucket has refilled and the
 * cluster has long been at rest, so a quiet night costs nothing to simulate.
 */
final class TrafficClock {
    /** Far longer than a wait for a lease, or than an idle account lives. */
    private static final Duration SETTLING = Duration.ofMinutes(5);

    private static final long WAKING_NANOS = 3_000_000_000L;

    private final Timeline cluster;
    private final Timeline agenda = new Timeline();
    private final long restAfterNanos;
    private final boolean needsCalendar;

    /** The cluster's time less the traffic's. */
    private long offsetNanos;

    private long busyUntilNanos;

    /** The traffic starts now. */
    TrafficClock(Timeline cluster, List<Policy> policies) {
        this.cluster = cluster;
        this.offsetNanos = cluster.nowNanos();
        this.needsCalendar = needsCalendar(policies);
        this.restAfterNanos = SETTLING.toNanos()
                + policies.stream().mapToLong(TrafficClock::recoveryNanos).max().orElse(0);
    }

    static boolean needsCalendar(List<Policy> policies) {
        return policies.stream().anyMatch(policy -> policy.algorithm() instanceof Algorithm.FixedWindow);
    }

    long nowNanos() {
        return cluster.nowNanos() - offsetNanos;
    }

    void at(long nanos, Runnable action) {
        agenda.at(nanos, () -> {
            catchUp(nanos);
            action.run();
        });
    }

    void runUntil(long nanos) {
        agenda.runUntil(nanos);
        catchUp(nanos);
    }

    /** The cluster is disturbed until then, so nothing before it, or soon after, may be skipped. */
    void busyUntil(long nanos) {
        busyUntilNanos = Math.max(busyUntilNanos, nanos);
    }

    private void catchUp(long nanos) {
        long skipFrom = nanos - busyUntilNanos <= restAfterNanos
                ? nanos
                : Math.max(nowNanos(), busyUntilNanos + restAfterNanos);
        // The skip ends early, since agents take a jump of the wall clock for a suspend and stop for a round trip.
        long skipTo = nanos - (needsCalendar ? WAKING_NANOS : 0);
        if (skipTo > skipFrom) {
            cluster.runUntil(skipFrom + offsetNanos);
            offsetNanos -= skipTo - skipFrom;
            cluster.setWallNanos(cluster.wallNanos() + (needsCalendar ? skipTo - skipFrom : 0));
        }
        cluster.runUntil(nanos + offsetNanos);
    }

    /** How long an empty bucket takes to fill, or some 70 years if it is longer. */
    static long fillNanos(Policy policy) {
        if (policy.algorithm() instanceof Algorithm.Quota quota) {
            return quota.period().toNanos();
        }
        Rate rate = policy.sustainedRate();
        return Math.min(Units.scale(policy.burstTokens(), rate.period().toNanos(), rate.tokens()), Long.MAX_VALUE / 4);
    }

    /** With twice the time to fill, since an agent refills a little below the rate. */
    private static long recoveryNanos(Policy policy) {
        return 2 * fillNanos(policy)
                + policy.leaseDuration().plus(policy.onDisconnect().window()).toNanos();
    }
}
