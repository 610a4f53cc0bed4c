package io.headgate.model;

/** A refill rate in micros a day and a burst in micros: the ceiling for one key. */
public record Limit(long rate, long burst) {
    public static final Limit ZERO = new Limit(0, 0);

    /** The whole of it, with every token. */
    public Share full() {
        return new Share(rate, burst, burst);
    }

    public boolean isLowerThan(Limit other) {
        return rate < other.rate || burst < other.burst;
    }

    /**
     * What a holder keeps of {@code held} when this limit follows {@code old}. Every holder cuts in the same
     * proportion, so the sum fits the new limit without a round trip.
     */
    public Share keptOf(Share held, Limit old) {
        long keptRate = rate < old.rate ? Units.scale(held.rate(), rate, old.rate) : held.rate();
        long keptBurst = burst < old.burst ? Units.scale(held.burst(), burst, old.burst) : held.burst();
        return new Share(keptRate, keptBurst, Math.min(held.tokens(), keptBurst));
    }
}
