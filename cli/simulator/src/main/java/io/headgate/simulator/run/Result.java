package io.headgate.simulator.run;

import io.headgate.agent.Reason;
import io.headgate.model.policy.Policy;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What a simulation found.
 *
 * @param reasons the number of decisions for each reason that occurred
 * @param keys the {@link #MAX_KEYS} with most refusals, the worst first
 * @param keyCountsExact false if there were so many keys that some were forgotten while idle, and counted anew
 * @param faults those that began before the traffic ended
 * @param ledgerMoves forks, closes, grants and returns since the traffic began
 */
public record Result(
        Setup setup,
        long spanNanos,
        Tally total,
        Map<String, Tally> regions,
        Map<Reason, Long> reasons,
        Map<Contender, Score> scores,
        List<PolicyResult> policies,
        List<KeyResult> keys,
        boolean keyCountsExact,
        List<FaultCost> faults,
        long ledgerMoves) {

    public static final int MAX_KEYS = 100;

    /** How one limiter did. The overshoot is the most tokens above B + R*t, for any key in any interval, or zero. */
    public record Score(long refused, long admittedCost, double accuracy, double maxOvershoot) {}

    /**
     * The requests that one policy applied to.
     *
     * @param refused those whose refusal named this policy
     * @param idealRefused those for which the ideal limiter's bucket under this policy was short
     * @param allowedOvershoot what its {@code on_disconnect} permits, in this cluster and with these faults
     */
    public record PolicyResult(
            Policy policy,
            long requests,
            long refused,
            long idealRefused,
            double maxOvershoot,
            double allowedOvershoot) {

        public boolean boundHolds() {
            return maxOvershoot <= allowedOvershoot;
        }
    }

    /** One key's part of a {@link PolicyResult}. */
    public record KeyResult(Key key, long requests, long refused, long idealRefused) {}

    /** The requests that arrived from the start of a fault until the longest lease had passed since its end. */
    public record FaultCost(Fault fault, long untilNanos, Tally tally) {
        /** What the ideal limiter admitted in that time and Headgate did not. */
        public long lostCost() {
            return tally.idealAdmittedCost() - tally.admittedCost();
        }
    }

    public Score score(Contender contender) {
        return Objects.requireNonNull(scores.get(contender));
    }

    /** Whether every policy kept to its own stated bound. */
    public boolean boundHolds() {
        return policies.stream().allMatch(PolicyResult::boundHolds);
    }
}
