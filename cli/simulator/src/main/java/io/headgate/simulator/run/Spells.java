package io.headgate.simulator.run;

import java.time.Duration;

/**
 * Finds the stretch of one key's requests that is worth a plot. A client that is refused for a minute of a day would
 * vanish in a plot of the whole day.
 */
final class Spells {
    private static final long LEAST_GAP_NANOS = Duration.ofMinutes(10).toNanos();

    /** Requests with no long gap between them. */
    record Spell(long firstNanos, long lastNanos, long requests, long refused) {
        boolean outdoes(Spell other) {
            return refused != other.refused ? refused > other.refused : requests > other.requests;
        }
    }

    private final long gapNanos;
    private Spell worst = new Spell(0, 0, 0, 0);
    private Spell current = worst;

    /** A gap that is shorter than the time to fill the bucket does not end a spell. */
    Spells(long fillNanos) {
        this.gapNanos = Math.max(LEAST_GAP_NANOS, fillNanos);
    }

    void add(long nanos, boolean refused) {
        if (current.requests() == 0 || nanos - current.lastNanos() > gapNanos) {
            current = new Spell(nanos, nanos, 0, 0);
        }
        current = new Spell(current.firstNanos(), nanos, current.requests() + 1, current.refused() + (refused ? 1 : 0));
        worst = worst.outdoes(current) ? worst : current;
    }

    /** The one with most refusals, or else with most requests. */
    Spell worst() {
        return worst;
    }
}
