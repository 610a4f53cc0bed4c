package io.headgate.simulator.fuzz;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The bound of a window or a concurrency limit: the admissions that count together never cost more than the limit. After
 * a lowering, the old limit applies for as long as a lease of it may be valid, and one period more.
 */
final class QuotaReferee implements Referee {
    private record Terms(long limit, long untilNanos) {}

    private final Map<String, List<Admitted>> admissions = new HashMap<>();
    private final List<Terms> earlier = new ArrayList<>();
    private final long periodNanos;
    private Policy policy;

    QuotaReferee(Policy first) {
        policy = first;
        periodNanos = ((Algorithm.Quota) first.algorithm()).period().toNanos();
    }

    @Override
    public void changed(Policy next, boolean anew, long atNanos) {
        earlier.add(
                new Terms(policy.burstTokens(), atNanos + policy.leaseDuration().toNanos() + periodNanos));
        policy = next;
        if (anew) {
            admissions.clear();
        }
    }

    @Override
    public void joined(String region, long atNanos) {}

    @Override
    public Optional<String> admitted(Admitted admission) {
        String name = admission.key + (policy.enforcement() == Enforcement.REGIONAL ? admission.region : "");
        List<Admitted> history = admissions.computeIfAbsent(name, unused -> new ArrayList<>());
        history.add(admission);
        long used = history.stream()
                .filter(other -> countsWith(other, admission))
                .mapToLong(other -> other.cost)
                .sum();
        long limit = earlier.stream()
                .filter(terms -> terms.untilNanos() > admission.atNanos)
                .mapToLong(Terms::limit)
                .reduce(policy.burstTokens(), Math::max);
        return used <= limit || admission.cost == 0
                ? Optional.empty()
                : Optional.of(admission.overshotBy((double) used - limit));
    }

    private boolean countsWith(Admitted older, Admitted newest) {
        return policy.algorithm() instanceof Algorithm.FixedWindow
                ? windowOf(older) == windowOf(newest)
                : Math.min(older.releasedAtNanos, older.atNanos + periodNanos) > newest.atNanos;
    }

    /** By the agent's own word, which is exact while calendars agree to within half a window. */
    private long windowOf(Admitted admission) {
        return Math.round((double) admission.resetAtNanos / periodNanos);
    }
}
