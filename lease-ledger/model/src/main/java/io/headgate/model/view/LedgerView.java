package io.headgate.model.view;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Accounts as of one committed entry.
 *
 * @param accounts the templates and reserves first, then accounts, up to the number asked for
 * @param totalAccounts how many matched, those included
 */
public record LedgerView(long epoch, long ledgerNanos, List<AccountView> accounts, long totalAccounts) {

    /** A template, a reserve or a key's account. The limit of a deleted policy is zero. */
    public record AccountView(
            AccountId id,
            String label,
            long policyVersion,
            Limit limit,
            Share pool,
            List<LeaseView> leases,
            @Nullable Usage usage) {}

    /**
     * How much of a window or a concurrency limit is in use.
     *
     * @param usedMicros what the ledger counts as spent, and what the holders have last reported
     * @param unreportedMicros the leased burst of which no holder has said how much is spent
     * @param windowEndsAtMillis the wall-clock time at which a fixed window ends, or else zero
     */
    public record Usage(long usedMicros, long unreportedMicros, long windowEndsAtMillis) {}

    /** One lease. Its times are in ledger time. */
    public record LeaseView(
            long id,
            long holderId,
            String region,
            long epoch,
            long rate,
            long burst,
            long grantedAtNanos,
            long expiresAtNanos) {}
}
