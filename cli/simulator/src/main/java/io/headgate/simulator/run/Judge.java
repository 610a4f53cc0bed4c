package io.headgate.simulator.run;

import io.headgate.agent.Decision;
import io.headgate.agent.Request;
import io.headgate.model.KeyDigest;
import io.headgate.model.Units;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.InputException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Decides each request for the ideal limiter and the baselines, and holds all the contenders to the ceiling. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index this class's own arrays.
final class Judge {
    /** Keeps every sum of costs within a long, even when the static split multiplies it. */
    private static final long MAX_TOTAL_COST = 1_000_000_000_000_000_000L;

    private static final int CONTENDERS = Contender.values().length;

    /** A request that Headgate has yet to decide. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
    record Case(Arrival arrival, Route route, KeyState[] keys, boolean idealAllowed) {}

    final KeyBook book;

    private final List<Policy> policies;
    private final List<KeyState.Counts> countsByPolicy = new ArrayList<>();
    private final double[][] overshootByPolicy;
    private final long[] refused = new long[CONTENDERS];
    private final long[] admittedCost = new long[CONTENDERS];
    private long totalCost;

    Judge(List<Policy> policies, Setup setup, long originNanos, KeyDigest digest) {
        this.policies = policies;
        this.book = new KeyBook(policies, setup, originNanos, digest);
        this.overshootByPolicy = new double[CONTENDERS][policies.size()];
        policies.forEach(policy -> countsByPolicy.add(new KeyState.Counts()));
    }

    Case open(Arrival arrival, Request request, Route route) {
        totalCost += arrival.cost();
        if (arrival.cost() > Units.MAX_BURST_TOKENS || totalCost > MAX_TOTAL_COST) {
            throw new InputException("the costs are too large to add up; use a larger unit");
        }
        KeyState[] keys = book.keysOf(arrival, request, route);
        if (keys == null) {
            Stream.of(Contender.IDEAL, Contender.STATIC_SPLIT, Contender.FULL_COPY)
                    .forEach(contender -> refused[contender.ordinal()]++);
            return new Case(arrival, route, new KeyState[0], false);
        }
        for (KeyState key : keys) {
            int idealRefusals = key.fits(Contender.IDEAL, route.region(), arrival.nanos(), arrival.cost()) ? 0 : 1;
            KeyState.Counts ofPolicy = countsByPolicy.get(key.id.policy());
            key.undecided++;

            key.counts.requests++;
            key.counts.idealRefused += idealRefusals;
            ofPolicy.requests++;
            ofPolicy.idealRefused += idealRefusals;
        }
        decide(Contender.STATIC_SPLIT, arrival, route, keys);
        decide(Contender.FULL_COPY, arrival, route, keys);
        return new Case(arrival, route, keys, decide(Contender.IDEAL, arrival, route, keys));
    }

    /** Takes Headgate's decision. An admission counts at the time it was made, which may be after a wait. */
    void close(Case open, Decision decision, long nanos) {
        record(
                Contender.HEADGATE,
                decision.allowed(),
                open.keys(),
                open.route(),
                nanos,
                open.arrival().cost());
        for (KeyState key : open.keys()) {
            key.undecided--;
            if (!decision.allowed() && key.key.policy().id().equals(decision.policyId())) {
                key.counts.refused++;
                countsByPolicy.get(key.id.policy()).refused++;
            }
        }
    }

    Map<Contender, Result.Score> scores(Tally total) {
        Map<Contender, Result.Score> scores = new EnumMap<>(Contender.class);
        for (Contender contender : Contender.values()) {
            int i = contender.ordinal();
            scores.put(
                    contender,
                    new Result.Score(
                            refused[i],
                            admittedCost[i],
                            total.accuracyOf(admittedCost[i]),
                            Arrays.stream(overshootByPolicy[i]).max().orElse(0)));
        }
        return scores;
    }

    List<Result.PolicyResult> policyResults(Setup setup, int faultsBegun) {
        List<Result.PolicyResult> results = new ArrayList<>();
        for (int i = 0; i < policies.size(); i++) {
            KeyState.Counts counts = countsByPolicy.get(i);
            results.add(new Result.PolicyResult(
                    policies.get(i),
                    counts.requests,
                    counts.refused,
                    counts.idealRefused,
                    overshootByPolicy[Contender.HEADGATE.ordinal()][i],
                    allowedOvershoot(policies.get(i), setup, Math.max(1, faultsBegun))));
        }
        return results;
    }

    List<Result.KeyResult> refusedKeys() {
        return book.worstFirst()
                .filter(state -> state.counts.refused + state.counts.idealRefused > 0)
                .limit(Result.MAX_KEYS)
                .map(state -> new Result.KeyResult(
                        state.key, state.counts.requests, state.counts.refused, state.counts.idealRefused))
                .toList();
    }

    private static double allowedOvershoot(Policy policy, Setup setup, int outages) {
        double regions =
                policy.enforcement() == Enforcement.GLOBAL ? setup.regions().size() : 1;
        if (policy.onDisconnect() instanceof OnDisconnect.Emergency emergency) {
            return regions * (double) emergency.tokens();
        }
        if (policy.onDisconnect() instanceof OnDisconnect.Local local) {
            double periods = (double) local.window().toNanos()
                    / (double) local.rate().period().toNanos();
            double each = (double) local.burstTokens() + (double) local.rate().tokens() * periods;
            return outages * regions * setup.agentsPerRegion() * each;
        }
        return 0;
    }

    /** All the keys are charged, or none. */
    private boolean decide(Contender contender, Arrival arrival, Route route, KeyState[] keys) {
        boolean allowed = true;
        for (KeyState key : keys) {
            allowed &= key.fits(contender, route.region(), arrival.nanos(), arrival.cost());
        }
        record(contender, allowed, keys, route, arrival.nanos(), arrival.cost());
        return allowed;
    }

    private void record(Contender contender, boolean allowed, KeyState[] keys, Route route, long nanos, long cost) {
        if (!allowed) {
            refused[contender.ordinal()]++;
            return;
        }
        admittedCost[contender.ordinal()] += cost;
        double[] worst = overshootByPolicy[contender.ordinal()];
        for (KeyState key : keys) {
            int policy = key.id.policy();
            worst[policy] = Math.max(worst[policy], key.admit(contender, route.region(), nanos, cost));
        }
    }
}
