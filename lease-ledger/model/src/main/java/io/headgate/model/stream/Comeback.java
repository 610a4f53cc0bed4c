package io.headgate.model.stream;

import io.headgate.model.Units;

/** How long until the first, and the last, of some tokens that were spent from a quota come back by themselves. */
public record Comeback(long firstInNanos, long lastInNanos) {
    /** Nothing is spent, or the limit is a token bucket. */
    public static final Comeback NONE = new Comeback(Long.MAX_VALUE, 0);

    public Comeback {
        if (firstInNanos < 0 || lastInNanos < 0) {
            throw new IllegalArgumentException("tokens cannot come back in the past");
        }
    }

    public static Comeback allIn(long nanos) {
        return new Comeback(nanos, nanos);
    }

    /** For these tokens and the others together. */
    public Comeback and(Comeback other) {
        return new Comeback(Math.min(firstInNanos, other.firstInNanos), Math.max(lastInNanos, other.lastInNanos));
    }

    /** What is still to come once so much time has passed. */
    public Comeback after(long nanos) {
        return nanos >= lastInNanos ? NONE : new Comeback(Math.max(0, firstInNanos - nanos), lastInNanos - nanos);
    }

    /** A guess at how many of the spent tokens are back after so long: one at first, and then evenly. */
    public long backAfter(long nanos, long spentMicros) {
        if (nanos < firstInNanos) {
            return 0;
        } else if (nanos >= lastInNanos) {
            return spentMicros;
        }
        long even = Units.scale(spentMicros, nanos - firstInNanos, lastInNanos - firstInNanos);
        return Math.min(spentMicros, Units.wholeTokens(even) + Units.MICROS_PER_TOKEN);
    }
}
