package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.log.Block;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One policy in the ledger: its version, its templates and reserves, and its keys' accounts. */
final class Book {
    private static final Comparator<AccountId> ORDER =
            Comparator.comparingLong(AccountId::key).thenComparing(AccountId::region);

    /** All of them. Sorted, so that every replica walks them in one order. */
    final NavigableMap<AccountId, Account> accounts = new TreeMap<>(ORDER);

    /** Those that stand for every key: templates and reserves. */
    final NavigableMap<AccountId, Account> standing = new TreeMap<>(ORDER);

    Row.PolicyRow row;
    long leaseCount;

    Book(Row.PolicyRow row) {
        this.row = row;
    }

    /** The templates and reserves that the holders of a region lease under a policy. */
    static List<AccountId> standingIds(Policy policy, String region) {
        if (policy.enforcement() == Enforcement.AGENT
                || !policy.action().hasLimit()
                || !policy.rollout().includes(region)) {
            return List.of();
        }
        AccountId template = policy.templateFor(region);
        return policy.reserve().equals(Limit.ZERO)
                ? List.of(template)
                : List.of(template, AccountId.reserve(policy.id(), region));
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

    boolean isPolicyInForce() {
        return !row.deleted() && !Block.isId(id());
    }

    Limit limitOf(AccountId account) {
        return row.deleted() ? Limit.ZERO : policy().limitOf(account);
    }

    Account open(Row.AccountRow account) {
        return new Account(account, limitOf(account.id()), policy().algorithm());
    }

    boolean isQuota() {
        return policy().algorithm() instanceof Algorithm.Quota;
    }

    /** The template that a key's account is copied from, or null if the account cannot be one of this policy's. */
    @Nullable
    Account templateOf(AccountId account) {
        return standing.get(account.withKey(AccountId.TEMPLATE_KEY));
    }

    /** The floor covers a holder that has not heard that the duration was shortened. */
    long expiryNanos(Holder holder) {
        return Math.max(
                floorFor(holder, row.expiryFloorNanos()),
                holder.renewedAtNanos + policy().leaseDuration().toNanos());
    }

    /** A reserve is spent after the other leases have lapsed, so it is reassigned only once that window is over. */
    long reserveExpiryNanos(Holder holder) {
        return Math.max(
                floorFor(holder, row.reserveFloorNanos()),
                holder.renewedAtNanos + policy().reserveDuration().toNanos());
    }

    /** A holder that renewed this late joined after the shortening, or echoed a stamp that came behind it. */
    private long floorFor(Holder holder, long floorNanos) {
        return holder.renewedAtNanos > row.shortenedAtNanos() + HolderRules.MAX_ECHO_AGE_NANOS ? 0 : floorNanos;
    }

    boolean hasConfirmedLowering(Lease lease) {
        return lease.confirmedVersion() >= row.loweredVersion();
    }

    /** Until then, a key put back on its template would get standing leases of the old size. */
    boolean standingLeasesFitTheLimit(AccountId account) {
        Account template = Objects.requireNonNull(templateOf(account));
        return isQuota()
                ? template.leasesFitTheLimit()
                : template.leases().stream().allMatch(this::hasConfirmedLowering);
    }
}
