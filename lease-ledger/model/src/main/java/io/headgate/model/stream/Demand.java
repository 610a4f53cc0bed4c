package io.headgate.model.stream;

import io.headgate.model.AccountId;
import io.headgate.model.Units;

/**
 * What one holder sees of one key. It is advice for the allocator, and is never stored.
 *
 * @param label the key as operators may see it, with no credential, user or address in it
 * @param rate recent demand, admitted or not, in micros a day
 * @param requests how many requests that estimate rests on
 * @param costMicros the usual cost of a request
 * @param wantedMicros the cost of the requests that are waiting, or of one that could not wait
 * @param emptyMicros the burst of the holder's lease that holds no tokens
 * @param owedMicros the part of that which the holder will return as it fills
 * @param comeback when that burst will fill, under a quota
 * @param pressure how well the lease is keeping up
 * @param sinceAdmissionNanos how long the holder has gone without admitting a request for the key
 */
public record Demand(
        AccountId account,
        String label,
        long rate,
        long requests,
        long costMicros,
        long wantedMicros,
        long emptyMicros,
        long owedMicros,
        Comeback comeback,
        Pressure pressure,
        long sinceAdmissionNanos) {
    public static final int MAX_LABEL_CHARS = 256;

    /** How well a lease is keeping up with demand. */
    public enum Pressure {
        /** It has enough for now. */
        EASY,
        /** It is about to run dry. */
        LOW,
        /** It is dry, and the holder is refusing requests because the key is exhausted. */
        SATURATED
    }

    public Demand {
        if (!account.isKey()
                || label.length() > MAX_LABEL_CHARS
                || rate < 0
                || requests < 0
                || sinceAdmissionNanos < 0
                || !isAmount(costMicros)
                || !isAmount(wantedMicros)
                || !isAmount(emptyMicros)
                || !isAmount(owedMicros)) {
            throw new IllegalArgumentException("a demand is out of range");
        }
    }

    private static boolean isAmount(long micros) {
        return micros >= 0 && micros <= Units.MAX_BURST_MICROS;
    }
}
