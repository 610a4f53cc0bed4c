package io.headgate.simulator.run;

/** Sums over some of the requests, under Headgate and under the ideal limiter. */
public final class Tally {
    private long requests;
    private long cost;
    private long refused;
    private long admittedCost;
    private long idealRefused;
    private long idealAdmittedCost;
    private long waited;
    private long longestWaitNanos;

    void add(Answer answer) {
        long each = answer.arrival().cost();
        boolean allowed = answer.decision().allowed();
        requests++;
        cost += each;
        refused += allowed ? 0 : 1;
        admittedCost += allowed ? each : 0;
        idealRefused += answer.idealAllowed() ? 0 : 1;
        idealAdmittedCost += answer.idealAllowed() ? each : 0;
        waited += answer.decision().waited() ? 1 : 0;
        longestWaitNanos = Math.max(longestWaitNanos, answer.waitedNanos());
    }

    public long requests() {
        return requests;
    }

    /** Of all the requests, admitted or not. */
    public long cost() {
        return cost;
    }

    public long refused() {
        return refused;
    }

    public long admittedCost() {
        return admittedCost;
    }

    public long idealRefused() {
        return idealRefused;
    }

    public long idealAdmittedCost() {
        return idealAdmittedCost;
    }

    /** The requests that waited for a coordinator. */
    public long waited() {
        return waited;
    }

    public long longestWaitNanos() {
        return longestWaitNanos;
    }

    public double waitedFraction() {
        return requests == 0 ? 0 : (double) waited / requests;
    }

    /** An admitted cost over the ideal limiter's. If that admitted nothing, it counts as one token. */
    public double accuracyOf(long admitted) {
        return admitted == idealAdmittedCost ? 1 : (double) admitted / Math.max(1, idealAdmittedCost);
    }
}
