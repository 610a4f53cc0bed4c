package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Policy;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** One policy in the ledger: its version, its template and its accounts. */
final class Book {
    /** By key, with the template under its own. Sorted, so that every replica walks them in one order. */
    final NavigableMap<Long, Account> accounts = new TreeMap<>();

    Row.PolicyRow row;
    long leaseCount;

    Book(Row.PolicyRow row) {
        this.row = row;
    }

    Policy policy() {
        return row.current().policy();
    }

    String id() {
        return policy().id();
    }

    long version() {
        return row.current().version();
    }

    Limit limit() {
        return row.deleted() ? Limit.ZERO : policy().limit();
    }

    Account template() {
        return Objects.requireNonNull(accounts.get(AccountId.TEMPLATE_KEY));
    }

    /** The floor covers a holder that has not heard that the duration was shortened. */
    long expiryNanos(Holder holder) {
        return Math.max(
                row.expiryFloorNanos(),
                holder.renewedAtNanos + policy().leaseDuration().toNanos());
    }

    boolean hasConfirmedLowering(Lease lease) {
        return lease.confirmedVersion() >= row.loweredVersion();
    }

    /** Until then, a key put back on the template would get standing leases of the old size. */
    boolean standingLeasesFitTheLimit() {
        return template().leases().stream().allMatch(this::hasConfirmedLowering);
    }
}
