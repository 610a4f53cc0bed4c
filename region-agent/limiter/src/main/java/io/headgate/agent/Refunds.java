package io.headgate.agent;

import io.headgate.model.Drift;
import io.headgate.model.Refill;
import io.headgate.model.Units;
import java.util.Arrays;

/**
 * What may be refunded to one key's lease. A token bucket gets back only what it would hold had the lower cost been
 * charged at first, which is at most the least that it has lacked since. Guarded by the shard's lock.
 */
final class Refunds {
    /** Past this, neighbours are joined into the lower, which can only make a refund smaller. */
    private static final int MAX_LOWS = 32;

    /** Refunded tokens whose burst has gone back to the ledger. They can be spent here only. */
    long creditMicros;

    /** Pairs of a time and the least lack from the pair before it until now. Both rise. */
    private long[] lows = new long[4];

    private int count;
    private long sinceNanos;

    /** Empty burst that was returned from here and is surely still empty, since even the whole rate cannot have filled it. */
    private long returnedMicros;

    private long movedMicros;
    private long movedAtNanos;
    private long rate;

    Refunds(long nowNanos) {
        sinceNanos = nowNanos;
    }

    /** The most that a rate can have earned, however slow this clock is. */
    static long mostEarned(long rate, long nanos) {
        long most = Units.scale(rate, Drift.surelyPassedNanos(nanos), Units.NANOS_PER_DAY);
        return nanos == 0 || rate == 0 ? 0 : Math.min(Refill.SATURATED, most) + 1;
    }

    /** Call it before reading the credit. */
    void age(long nowNanos) {
        if (returnedMicros > 0) {
            returnedMicros = Math.max(0, movedMicros - mostEarned(rate, nowNanos - movedAtNanos));
            creditMicros = Math.min(creditMicros, returnedMicros);
        }
    }

    /** Call it with the lack just before each debit and each resizing of the lease: between those the lack only falls. */
    void note(long emptyMicros, long nowNanos) {
        long lack = emptyMicros + returnedMicros - creditMicros;
        while (count > 0 && lows[2 * count - 1] >= lack) {
            count--;
        }
        if (count == MAX_LOWS) {
            count /= 2;
            for (int i = 0; i < count; i++) {
                lows[2 * i] = lows[4 * i + 2];
                lows[2 * i + 1] = lows[4 * i + 1];
            }
        } else if (2 * count == lows.length) {
            lows = Arrays.copyOf(lows, 2 * lows.length);
        }
        lows[2 * count] = nowNanos;
        lows[2 * count++ + 1] = lack;
    }

    /** The lease has given up so much empty burst or, if negative, has been granted it. */
    void moved(long emptyMicros, long limitRate, long nowNanos) {
        age(nowNanos);
        returnedMicros = Math.max(0, Units.plus(returnedMicros, emptyMicros));
        creditMicros = Math.min(creditMicros, returnedMicros);
        movedMicros = returnedMicros;
        movedAtNanos = nowNanos;
        rate = limitRate;
    }

    /** The least that the key has lacked here after that debit. Call {@link #note} first. */
    long leastLackAfter(long spentAtNanos) {
        if (spentAtNanos - sinceNanos >= 0) {
            for (int i = 0; i < count; i++) {
                if (lows[2 * i] - spentAtNanos > 0) {
                    return lows[2 * i + 1];
                }
            }
        }
        return 0;
    }

    /** So much of that debit has been refunded, of which {@code overflowMicros} found no room in the lease. */
    void refunded(long spentAtNanos, long micros, long overflowMicros) {
        creditMicros = Math.min(returnedMicros, creditMicros + overflowMicros);
        long least = Long.MAX_VALUE;
        for (int i = count - 1; i >= 0; i--) {
            long lowered = lows[2 * i] - spentAtNanos > 0 ? Math.max(0, lows[2 * i + 1] - micros) : lows[2 * i + 1];
            least = Math.min(least, lowered);
            lows[2 * i + 1] = least;
        }
    }
}
