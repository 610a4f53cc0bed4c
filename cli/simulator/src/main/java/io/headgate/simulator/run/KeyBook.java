package io.headgate.simulator.run;

import io.headgate.agent.PolicyMatcher;
import io.headgate.agent.Request;
import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.InputException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys seen so far. Once there are many, those that are idle and least refused are forgotten. */
final class KeyBook {
    static final int FORGET_ABOVE_KEYS = 100_000;

    /** The cap on keys whose buckets are not full, in a cluster of three regions. */
    static final int MAX_BUSY_KEYS = 1_500_000;

    private static final int WORST_KEPT = 10_000;
    private static final Comparator<KeyState> WORST_FIRST = Comparator.<KeyState>comparingLong(
                    state -> -state.counts.refused)
            .thenComparingLong(state -> -state.counts.idealRefused)
            .thenComparingLong(state -> -state.counts.requests);

    private final List<Policy> policies;
    private final List<PolicyMatcher> matchers;
    private final Setup setup;
    private final long originNanos;
    private final int maxBusyKeys;
    private final Map<KeyState.Id, KeyState> states = new LinkedHashMap<>();
    private int forgetAbove = FORGET_ABOVE_KEYS;
    private boolean exact = true;

    KeyBook(List<Policy> policies, Setup setup, long originNanos, KeyDigest digest) {
        this.policies = policies;
        this.matchers = setup.regions().stream()
                .map(region -> new PolicyMatcher(policies, region, digest))
                .toList();
        this.setup = setup;
        this.originNanos = originNanos;
        // Each region adds two buckets to a key.
        this.maxBusyKeys = MAX_BUSY_KEYS / (1 + setup.regions().size() / 8);
    }

    /** The keys that a request is charged to at this agent, or null if it is blocked. */
    KeyState @Nullable [] keysOf(Arrival arrival, Request request, Route route) {
        if (states.size() > forgetAbove) {
            forgetIdle(arrival.nanos());
        }
        PolicyMatcher matcher = matchers.get(route.region());
        int limits = matcher.match(request);
        if (limits == PolicyMatcher.BLOCKED) {
            return null;
        }
        KeyState[] keys = new KeyState[limits];
        for (int i = 0; i < keys.length; i++) {
            Policy policy = policies.get(matcher.policyIndex(i));
            String holder = switch (policy.enforcement()) {
                case GLOBAL -> "";
                case REGIONAL -> route.regionName();
                case AGENT -> route.agentName();
            };
            keys[i] = states.computeIfAbsent(
                    new KeyState.Id(matcher.policyIndex(i), matcher.key(i), holder),
                    id -> new KeyState(id, new Key(policy, valuesOf(policy, arrival), holder), setup, originNanos));
        }
        return keys;
    }

    /** The most refused first, then the busiest. */
    Stream<KeyState> worstFirst() {
        return states.values().stream().sorted(WORST_FIRST);
    }

    boolean isExact() {
        return exact;
    }

    private static List<String> valuesOf(Policy policy, Arrival arrival) {
        String[] values = new String[policy.scope().size()];
        Arrays.setAll(values, i -> arrival.attributes().get(policy.scope().get(i)));
        return List.of(values);
    }

    private void forgetIdle(long nanos) {
        Set<KeyState> kept = states.values().stream()
                .filter(state -> state.counts.refused + state.counts.idealRefused > 0)
                .sorted(WORST_FIRST)
                .limit(WORST_KEPT)
                .collect(Collectors.toSet());
        exact &= !states.values().removeIf(state -> state.isIdle(nanos) && !kept.contains(state));
        if (states.size() > maxBusyKeys) {
            throw new InputException("more than " + maxBusyKeys
                    + " keys are in use at once; simulate fewer policies, or a sample of the keys");
        }
        forgetAbove = Math.min(Math.max(FORGET_ABOVE_KEYS, 2 * states.size()), maxBusyKeys + FORGET_ABOVE_KEYS);
    }
}
