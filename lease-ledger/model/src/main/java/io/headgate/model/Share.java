package io.headgate.model;

/**
 * A small token bucket. Shares split and merge; nothing else moves capacity.
 *
 * @param rate micros a day
 * @param burst micros
 * @param tokens micros, from zero to the burst
 */
public record Share(long rate, long burst, long tokens) {
    public static final Share NONE = new Share(0, 0, 0);

    public Share {
        if (rate < 0 || rate > Units.MAX_RATE || tokens < 0 || tokens > burst || burst > Units.MAX_BURST_MICROS) {
            throw new IllegalArgumentException("not a share: rate " + rate + ", burst " + burst + ", tokens " + tokens);
        }
    }

    /** Tokens, in just the burst that holds them. */
    public static Share ofTokens(long micros) {
        return new Share(0, micros, micros);
    }

    public boolean isNone() {
        return rate == 0 && burst == 0;
    }

    public Share plus(Share other) {
        return new Share(rate + other.rate, burst + other.burst, tokens + other.tokens);
    }

    public boolean covers(Share part) {
        return part.rate <= rate && part.burst <= burst && part.tokens <= tokens;
    }

    /** What is left once {@code part} is split off. Tokens that no longer fit in the burst are lost. */
    public Share minus(Share part) {
        long burstLeft = burst - part.burst;
        return new Share(rate - part.rate, burstLeft, Math.min(tokens - part.tokens, burstLeft));
    }

    /** The part to split off so that no more than {@code keep} is left. Its tokens take the burst that holds them. */
    public Share beyond(Share keep) {
        long surplus = Math.max(0, tokens - keep.tokens);
        return new Share(Math.max(0, rate - keep.rate), Math.max(burst - keep.burst, surplus), surplus);
    }

    /** The same share, after it has refilled for so long. */
    public Share refilledFor(long nanos) {
        return new Share(rate, burst, Math.min(burst, tokens + Refill.at(rate).earned(nanos, 0)));
    }

    /** The burst that holds no tokens. */
    public long emptyBurst() {
        return burst - tokens;
    }
}
