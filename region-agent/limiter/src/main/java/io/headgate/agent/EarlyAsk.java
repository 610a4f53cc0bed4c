package io.headgate.agent;

import io.headgate.model.Limit;
import io.headgate.model.Units;

/** Says when a key that is still being served from its standing slice should ask for an account. */
final class EarlyAsk {
    private static final double TREND_PART_OF_BURST = 60;
    private static final int TREND_REQUESTS = 24;

    private EarlyAsk() {}

    /** Call it right after a debit of the slice, which the key has been draining for so long. */
    static boolean isDue(Charge charge, long drainingNanos) {
        long burst = charge.bucket().burst();
        return charge.allowance.accountsForEveryKey
                || (charge.tokens < burst - burst / 8 && outgrowsSlice(charge, drainingNanos));
    }

    private static boolean outgrowsSlice(Charge charge, long drainingNanos) {
        long spent = charge.spentMicros();
        // One request is no trend, and a key that asked on the strength of it would cost a ledger write.
        if (spent <= charge.cost || charge.holdsWholeLimit()) {
            return false;
        }
        Bucket slice = charge.bucket();
        Limit limit = charge.allowance.limit;
        boolean runningDry = charge.tokens < slice.burst() / 4
                && (double) charge.tokens * drainingNanos < (double) spent * KeyDemand.ASK_AHEAD_NANOS;
        // The other slices are full and losing refill, which a key that goes on at three times its slice will miss.
        return runningDry
                || (spent / TREND_REQUESTS >= charge.cost
                        && spent > 2 * slice.refill().earned(drainingNanos, 0)
                        && (double) limit.rate() * drainingNanos / Units.NANOS_PER_DAY
                                > limit.burst() / TREND_PART_OF_BURST
                        && isSteady(charge.shard.table, charge.key, spent / charge.cost));
    }

    /** Whether the key spent that in many like requests, and not in a few large ones. */
    private static boolean isSteady(KeyTable table, long key, long spentRequests) {
        long debits = table.debits(table.find(key));
        return debits >= TREND_REQUESTS && spentRequests <= 2 * debits;
    }
}
