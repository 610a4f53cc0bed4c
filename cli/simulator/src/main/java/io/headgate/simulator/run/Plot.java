package io.headgate.simulator.run;

import io.headgate.core.Inspector;
import io.headgate.core.Ledger;
import io.headgate.model.Units;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.view.LedgerView;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Series over time for each region, of one key or of all the traffic, in a fixed number of steps. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index this class's own arrays.
public final class Plot {
    private static final int MAX_STEPS = 240;
    private static final int LEAST_STEPS = 20;

    /** With fewer requests in a step, a plot shows only their chance. */
    private static final int REQUESTS_PER_STEP = 20;

    private static final long MILLI = 1_000_000;
    private static final List<Integer> ROUND_STEP_MILLIS = List.of(
            100, 200, 500, 1_000, 2_000, 5_000, 10_000, 15_000, 30_000, 60_000, 120_000, 300_000, 600_000, 900_000,
            1_800_000, 3_600_000);

    /** What is plotted. All are in tokens a second, but for the burst, which is in tokens. */
    public enum Series {
        DEMAND,
        ADMITTED,
        IDEAL_ADMITTED,
        /** The region's leases, as the ledger has them in the middle of the step. */
        LEASED_RATE,
        LEASED_BURST
    }

    private final List<String> regions;
    private final @Nullable KeyState state;
    private final long startNanos;
    private final long endNanos;
    private final long stepNanos;
    private final int steps;
    private final double[][][] values;
    private long requests;

    private Plot(List<String> regions, @Nullable KeyState state, long firstNanos, long lastNanos, long wantedSteps) {
        long leastNanos = (lastNanos - firstNanos) / wantedSteps;
        long hour = Duration.ofHours(1).toNanos();
        this.regions = regions;
        this.state = state;
        this.stepNanos = ROUND_STEP_MILLIS.stream()
                .map(millis -> millis * MILLI)
                .filter(nanos -> nanos >= leastNanos)
                .findFirst()
                .orElse((leastNanos / hour + 1) * hour);
        this.startNanos = firstNanos / stepNanos * stepNanos;
        this.endNanos = lastNanos;
        this.steps = (int) Math.max(1, (lastNanos - startNanos + stepNanos - 1) / stepNanos);
        this.values = new double[Series.values().length][regions.size()][steps];
    }

    static Plot ofAll(List<String> regions, long spanNanos) {
        return new Plot(regions, null, 0, spanNanos, MAX_STEPS);
    }

    /** Of the key's worst spell. */
    static Plot ofKey(List<String> regions, KeyState state) {
        Spells.Spell spell = state.spells().worst();
        long steps = Math.max(LEAST_STEPS, Math.min(MAX_STEPS, spell.requests() / REQUESTS_PER_STEP));
        return new Plot(regions, state, spell.firstNanos(), spell.lastNanos(), steps);
    }

    /** Empty for all the traffic. */
    public Optional<Key> key() {
        return Optional.ofNullable(state).map(found -> found.key);
    }

    /** Whether regions lease parts of one limit, so that the leased series mean something. */
    public boolean hasShares() {
        return key().filter(key -> key.policy().enforcement() == Enforcement.GLOBAL)
                .isPresent();
    }

    /** How many it shows. */
    public long requests() {
        return requests;
    }

    public long startNanos() {
        return startNanos;
    }

    public long stepNanos() {
        return stepNanos;
    }

    public int steps() {
        return steps;
    }

    /** The value in each step for the region at this position of the setup. */
    public double[] values(Series series, int region) {
        return values[series.ordinal()][region].clone();
    }

    void add(Judge.Case open, Answer answer) {
        long step = Math.floorDiv(Math.min(open.arrival().nanos(), endNanos - 1) - startNanos, stepNanos);
        if (isAbout(open)
                && open.arrival().nanos() >= startNanos
                && open.arrival().nanos() <= endNanos) {
            requests++;
            int region = open.route().region();
            double rate = open.arrival().cost() * 1e9 / stepNanos;
            int at = (int) Math.max(0, step);
            values[Series.DEMAND.ordinal()][region][at] += rate;
            values[Series.ADMITTED.ordinal()][region][at] += answer.decision().allowed() ? rate : 0;
            values[Series.IDEAL_ADMITTED.ordinal()][region][at] += answer.idealAllowed() ? rate : 0;
        }
    }

    void sampleShares(Simulation simulation) {
        for (int i = 0; hasShares() && i < steps; i++) {
            int step = i;
            simulation.readLedgerAt(
                    Math.min(endNanos, startNanos + step * stepNanos + stepNanos / 2), ledger -> sample(ledger, step));
        }
    }

    private boolean isAbout(Judge.Case open) {
        for (KeyState key : open.keys()) {
            if (state != null && key.id.equals(state.id)) {
                return true;
            }
        }
        return state == null;
    }

    private void sample(Ledger ledger, int step) {
        Key key = key().orElseThrow();
        long account = key.policy().accountKey(key.values(), ledger.digest().orElseThrow());
        for (LedgerView.LeaseView lease : Inspector.show(ledger, key.policy().id(), OptionalLong.of(account), 1)
                .accounts()
                .get(0)
                .leases()) {
            int region = regions.indexOf(lease.region());
            values[Series.LEASED_RATE.ordinal()][region][step] += Units.tokensPerSecond(lease.rate());
            values[Series.LEASED_BURST.ordinal()][region][step] += Units.tokens(lease.burst());
        }
    }
}
