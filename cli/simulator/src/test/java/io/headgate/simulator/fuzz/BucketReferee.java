package io.headgate.simulator.fuzz;

import io.headgate.agent.Reason;
import io.headgate.model.Units;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Checks the every-interval bound from admissions and policy changes alone. That bound holds exactly when one central
 * bucket could have admitted the same, so it keeps such a bucket for each key.
 *
 * <p>The bucket has the highest terms that some agent may still be using. A raise adds no tokens to it, and a lowering
 * truncates it once every lease of the older terms must have lapsed.
 */
final class BucketReferee implements Referee {
    /** Every rate is a whole number of tokens in this time, so the arithmetic is exact. */
    static final Duration PERIOD = Duration.ofSeconds(10);

    private static final long PARTS_PER_TOKEN = PERIOD.toNanos();

    private record Terms(long rate, long burst, long reserve, long leaseEndsNanos, long reserveEndsNanos) {}

    /** Parts of tokens, for each set of regions as a bit mask: decisions under a lease, and those regions' emergency ones. */
    private final Map<String, long[]> buckets = new TreeMap<>();

    private final List<Terms> earlier = new ArrayList<>();
    private final List<String> regions;
    private final List<String> keys;
    private final Set<String> opened = new HashSet<>();
    private final boolean regional;
    private final long commitNanos;
    private Policy policy;
    private long nowNanos;

    BucketReferee(Policy first, Duration commit, List<String> regions, List<String> keys) {
        this.policy = first;
        this.commitNanos = commit.toNanos();
        this.regions = regions;
        this.keys = keys;
        this.regional = first.enforcement() == Enforcement.REGIONAL;
        keys.forEach(key -> regions.forEach(region -> buckets.put(nameOf(key, region), new long[1 << regions.size()])));
        fill(buckets.values());
    }

    @Override
    public void changed(Policy next, boolean anew, long atNanos) {
        advanceTo(atNanos);
        Terms old = current();
        // An agent's slow clock is allowed for in its own margin.
        earlier.add(new Terms(
                old.rate(),
                old.burst(),
                old.reserve(),
                atNanos + policy.leaseDuration().toNanos(),
                atNanos + policy.reserveDuration().toNanos()));
        policy = next;
        // A raise counts from the proposal. A region's reserve starts armed, and this may be its first.
        long earned = current().rate() * commitNanos;
        long armed = Math.max(0, current().reserve() - old.reserve()) * PARTS_PER_TOKEN;
        for (long[] bucket : buckets.values()) {
            Arrays.setAll(bucket, set -> bucket[set] + earned + reserves(set) * armed);
        }
        if (anew) {
            opened.clear();
            fill(buckets.values());
        }
    }

    /** Under a regional policy, a region's allowance starts full when its first agent joins. */
    @Override
    public void joined(String region, long atNanos) {
        advanceTo(atNanos);
        if (regional && opened.add(region)) {
            fill(keys.stream().map(key -> buckets.get(nameOf(key, region))).toList());
        }
    }

    @Override
    public Optional<String> admitted(Admitted admission) {
        advanceTo(admission.atNanos);
        long cost = admission.cost;
        long[] bucket = buckets.get(nameOf(admission.key, admission.region));
        int spender = admission.reason == Reason.OK ? 0 : 1 << regions.indexOf(admission.region);
        Arrays.setAll(bucket, set -> bucket[set] - ((set & spender) == spender ? cost * PARTS_PER_TOKEN : 0));
        long least = Arrays.stream(bucket).min().orElseThrow();
        return least >= 0 ? Optional.empty() : Optional.of(admission.overshotBy((double) -least / PARTS_PER_TOKEN));
    }

    private void advanceTo(long atNanos) {
        while (nowNanos < atNanos) {
            long until = atNanos;
            for (Terms terms : earlier) {
                long end = terms.leaseEndsNanos() > nowNanos ? terms.leaseEndsNanos() : terms.reserveEndsNanos();
                until = end > nowNanos ? Math.min(until, end) : until;
            }
            Terms highest = highest();
            for (long[] bucket : buckets.values()) {
                long refill = highest.rate() * (until - nowNanos);
                Arrays.setAll(bucket, set -> Math.min(bucket[set] + refill, capacity(highest, set)));
            }
            nowNanos = until;
        }
    }

    private void fill(Collection<long[]> which) {
        Terms highest = highest();
        for (long[] bucket : which) {
            Arrays.setAll(bucket, set -> capacity(highest, set));
        }
    }

    private long capacity(Terms terms, int set) {
        return (terms.burst() + reserves(set) * terms.reserve()) * PARTS_PER_TOKEN;
    }

    private int reserves(int set) {
        return Math.min(Integer.bitCount(set), regional ? 1 : regions.size());
    }

    private Terms highest() {
        Terms highest = current();
        for (Terms terms : earlier) {
            boolean leased = terms.leaseEndsNanos() > nowNanos;
            highest = new Terms(
                    Math.max(highest.rate(), leased ? terms.rate() : 0),
                    Math.max(highest.burst(), leased ? terms.burst() : 0),
                    Math.max(highest.reserve(), terms.reserveEndsNanos() > nowNanos ? terms.reserve() : 0),
                    0,
                    0);
        }
        return highest;
    }

    private Terms current() {
        long reserve = policy.reserve().burst() / Units.MICROS_PER_TOKEN;
        return new Terms(policy.sustainedRate().tokens(), policy.burstTokens(), reserve, 0, 0);
    }

    private String nameOf(String key, String region) {
        return regional ? key + " " + region : key;
    }
}
