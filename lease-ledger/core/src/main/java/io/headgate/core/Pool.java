package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.stream.Comeback;
import java.util.List;

/** What an account has not leased. In each call, {@code size} is the limit less the leases. */
sealed interface Pool permits RefillingPool, QuotaPool {
    static Pool of(Row.AccountRow row, Algorithm algorithm) {
        return algorithm instanceof Algorithm.Quota quota ? new QuotaPool(row, quota) : new RefillingPool(row);
    }

    long tokens(Limit size, Moment now);

    /** Books what has come back so far. Call it before the pool changes size. */
    void settle(Limit size, Moment now);

    /** Splits off a share that the pool covers. */
    void lease(Limit size, Share share);

    /**
     * Takes in what a holder has cut, once the pool has grown by it.
     *
     * @param cutAtNanos the holder's calendar time at the cut
     * @param predatesLowering whether it may have been cut under a higher limit
     */
    void takeBack(Limit size, Share cut, long cutAtNanos, boolean predatesLowering, Moment now);

    /** Takes in a lease whose holder may have spent all of it, to the last moment. */
    void forfeit(long burst, Moment now);

    /** The limit, the window or the hold has changed. */
    void revise(Limit size, Algorithm algorithm, Moment now);

    void fill(Limit size);

    Comeback comeback(Moment now);

    Row.AccountRow toRow(AccountId id, String label, List<Lease> leases);
}
