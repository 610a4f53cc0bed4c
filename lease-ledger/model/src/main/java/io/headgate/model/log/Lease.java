package io.headgate.model.log;

import io.headgate.model.stream.ReturnTotals;

/**
 * The share of one account that the ledger counts against one holder. Its tokens are known only to the holder.
 *
 * @param epoch the term of the leader that made the latest grant
 * @param grantedAtNanos the ledger time of that grant
 * @param confirmedVersion the newest policy version that the holder is known to have applied to this lease
 */
public record Lease(
        long id,
        long holderId,
        long epoch,
        long rate,
        long burst,
        long grantedAtNanos,
        long confirmedVersion,
        ReturnTotals returned) {}
