package io.headgate.core;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.log.Move;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of a backup into those of a new cluster. Agents may still hold leases of the old one, some granted
 * after the backup was taken, and may spend them to the last moment. So the new ledger grants nothing until all have
 * lapsed, and then starts every pool empty. Only windows of a day or more may instead keep the usage that the backup has.
 */
public final class Restoration {
    private final boolean keepsLongQuotas;
    private final Map<String, Book> longQuotas = new TreeMap<>();
    private final List<Row> kept = new ArrayList<>();
    private final Set<String> deletedPolicies = new HashSet<>();
    private Row.@Nullable LedgerRow old;
    private long longestLeaseNanos;

    /** With {@code keepsLongQuotas}, what was used of them after the backup was taken can be used again. */
    public Restoration(boolean keepsLongQuotas) {
        this.keepsLongQuotas = keepsLongQuotas;
    }

    /** The enforced policies, among the rows so far, that would refuse everyone for a day or more if they started spent. */
    public List<String> enforcedLongQuotas() {
        return longQuotas.values().stream()
                .filter(book -> book.policy().action() == Action.ENFORCE)
                .map(Book::id)
                .toList();
    }

    /** Takes the backup's rows in their stored order. Holders, their events, leases and uploads are dropped. */
    public void add(Row row) {
        if (row instanceof Row.LedgerRow ledger) {
            old = ledger;
            outlast(ledger.holdUntilNanos() - ledger.ledgerNanos());
        } else if (row instanceof Row.PolicyRow policy) {
            outlast(policy.current().policy());
            outlast(Math.max(policy.expiryFloorNanos(), policy.reserveFloorNanos()) - old().ledgerNanos());
            if (policy.deleted()) {
                deletedPolicies.add(policy.current().policy().id());
            } else {
                kept.add(row);
                if (isLongQuota(policy.current().policy())) {
                    longQuotas.put(policy.current().policy().id(), new Book(policy));
                }
            }
        } else if (row instanceof Row.AccountRow account) {
            Book quota = longQuotas.get(account.id().policyId());
            if (keepsLongQuotas && quota != null) {
                kept.add(withLeasesSpent(quota.open(account)));
            } else if (!account.id().isKey()
                    && !deletedPolicies.contains(account.id().policyId())) {
                // One that is missing would open full when its region's first agent joins.
                kept.add(emptied(account, old().ledgerNanos()));
            }
        } else if (row instanceof Row.PendingRow pending) {
            // It may have come into force since.
            outlast(pending.pending().draft().policy());
            kept.add(row);
        } else if (!(row instanceof Row.HolderRow || row instanceof Row.EventRow || row instanceof Row.PartRow)) {
            kept.add(row);
        }
    }

    /**
     * Gives out the new cluster's rows, and returns its ledger. Of two rows with one key, the later counts.
     *
     * @param leastHold for leases that were made longer after the backup was taken
     * @param record goes in the audit log
     */
    public Ledger finish(
            long incarnation, Duration leastHold, Move.Note record, Consumer<Row> put, Consumer<RowKey> delete) {
        Row.LedgerRow was = old();
        // Never zero, since it is the end of the hold that empties the pools.
        long holdNanos = Math.max(1, Math.max(longestLeaseNanos, leastHold.toNanos()));
        // The secret stays: policies and blocks name keys by their digests.
        ClusterIdentity identity = new ClusterIdentity(
                incarnation, Objects.requireNonNull(was.identity()).digest());
        Ledger ledger = new Ledger();
        ledger.restore(new Row.LedgerRow(
                identity, 0, was.ledgerNanos(), 0, was.nextId(), was.ledgerNanos() + holdNanos, keepsLongQuotas));
        kept.forEach(ledger::restore);
        kept.forEach(put);
        ledger.control.apply(record);
        ledger.drainChanges(put, delete);
        return ledger;
    }

    /** Also empties what opened during the hold, which may be a policy that was lost with the old cluster. */
    static void endHold(Tables tables) {
        tables.holdUntilNanos = 0;
        for (Book book : tables.books.values()) {
            if (tables.keepsLongQuotas && isLongQuota(book.policy())) {
                continue;
            }
            for (Account account : List.copyOf(book.accounts.values())) {
                tables.remove(book, account);
                tables.add(book, book.open(account.emptied(tables.now())));
            }
        }
    }

    private static boolean isLongQuota(Policy policy) {
        return policy.algorithm() instanceof Algorithm.Quota quota
                && quota.isLong()
                && !(quota instanceof Algorithm.Concurrency);
    }

    private Row.AccountRow withLeasesSpent(Account account) {
        Moment then = new Moment(old().ledgerNanos(), old().calendarNanos());
        List.copyOf(account.leases()).forEach(lease -> account.release(lease.holderId(), then));
        return account.toRow();
    }

    /** The account with no leases. The end of the hold empties its pool for good. */
    private static Row.AccountRow emptied(Row.AccountRow account, long nowNanos) {
        return new Row.AccountRow(account.id(), account.label(), 0, 0, nowNanos, List.of(), List.of());
    }

    private void outlast(Policy policy) {
        if (policy.action().hasLimit()) {
            outlast(policy.reserveDuration().toNanos());
        }
    }

    private void outlast(long nanos) {
        longestLeaseNanos = Math.max(longestLeaseNanos, nanos);
    }

    private Row.LedgerRow old() {
        if (old == null || old.identity() == null) {
            throw new IllegalArgumentException("it does not start with a founded ledger");
        }
        return old;
    }
}
