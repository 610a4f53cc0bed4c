package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Limit;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.LedgerView.AccountView;
import io.headgate.model.view.LedgerView.LeaseView;
import io.headgate.model.view.Verification;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a ledger for operators, and changes nothing. */
public final class Inspector {
    /** What the holder of a lease has said that it has spent of it. */
    interface Reports {
        OptionalLong spentOf(AccountId account, Lease lease);
    }

    private Inspector() {}

    /** The accounts of one policy or of all. For a key with no account, the template that stands for it. */
    public static LedgerView show(Ledger ledger, @Nullable String policyId, OptionalLong key, int maxAccounts) {
        return show(ledger, policyId, key, maxAccounts, (account, lease) -> OptionalLong.empty());
    }

    static LedgerView show(
            Ledger ledger, @Nullable String policyId, OptionalLong key, int maxAccounts, Reports reports) {
        Tables tables = ledger.tables;
        Collection<Book> books = policyId == null
                ? tables.books.values()
                : Stream.ofNullable(tables.books.get(policyId)).toList();
        List<AccountView> views = new ArrayList<>();
        long total = 0;
        for (Book book : books) {
            total += key.isPresent() ? book.standing.size() : book.accounts.size();
            for (Account standing : book.standing.values()) {
                if (views.size() < maxAccounts) {
                    Account own = key.isPresent() && standing.id.isTemplate()
                            ? book.accounts.get(standing.id.withKey(key.getAsLong()))
                            : null;
                    views.add(view(tables, book, own == null ? standing : own, reports));
                }
            }
        }
        for (Book book : key.isPresent() ? List.<Book>of() : books) {
            book.accounts.values().stream()
                    .filter(account -> account.id.isKey())
                    .limit(Math.max(0, maxAccounts - views.size()))
                    .forEach(account -> views.add(view(tables, book, account, reports)));
        }
        return new LedgerView(tables.epoch, tables.nowNanos, views, total);
    }

    /** Adds up every account from its stored form, without the running sums that the ledger itself relies on. */
    public static Verification verify(Ledger ledger) {
        Tables tables = ledger.tables;
        List<String> violations = new ArrayList<>();
        Set<Long> leaseIds = new HashSet<>();
        long draining = 0;
        for (Book book : tables.books.values()) {
            for (Account account : book.accounts.values()) {
                Consumer<String> violation = what -> {
                    if (violations.size() < Verification.MAX_VIOLATIONS) {
                        violations.add("policy " + book.id() + ", " + describe(account.id) + ": " + what);
                    }
                };
                Row.AccountRow row = account.toRow();
                row.leases().forEach(lease -> checkLease(tables, lease, leaseIds, violation));
                draining += checkSums(book, row, violation) ? 1 : 0;
            }
        }
        return new Verification(tables.books.size(), tables.accountCount(), leaseIds.size(), draining, violations);
    }

    private static String describe(AccountId id) {
        return (id.isTemplate() ? "template" : id.isReserve() ? "reserve" : "key " + KeyDigest.format(id.key()))
                + (id.region().isEmpty() ? "" : " in " + id.region());
    }

    private static void checkLease(Tables tables, Lease lease, Set<Long> seenIds, Consumer<String> violation) {
        if (!seenIds.add(lease.id())) {
            violation.accept("lease id " + lease.id() + " is used twice");
        }
        if (lease.rate() < 0 || lease.burst() < 0) {
            violation.accept("lease " + lease.id() + " has a negative size");
        }
        if (lease.epoch() > tables.epoch) {
            violation.accept("lease " + lease.id() + " has a later epoch than the ledger");
        }
    }

    /** Returns whether the account is above its limit only through leases that have yet to confirm a lowering. */
    private static boolean checkSums(Book book, Row.AccountRow row, Consumer<String> violation) {
        Limit limit = book.limitOf(row.id());
        List<Lease> confirmed =
                row.leases().stream().filter(book::hasConfirmedLowering).toList();
        if (exceeds(confirmed, limit)) {
            violation.accept("the leases add up to more than the limit");
        }
        long leasedBurst = row.leases().stream().mapToLong(Lease::burst).sum();
        if (row.poolTokens() < 0 || row.poolTokens() > Math.max(0, limit.burst() - leasedBurst)) {
            violation.accept("the pool's tokens do not fit the burst that is not leased");
        }
        return exceeds(row.leases(), limit) && !exceeds(confirmed, limit);
    }

    private static boolean exceeds(List<Lease> leases, Limit limit) {
        long rateLeft = limit.rate();
        long burstLeft = limit.burst();
        for (Lease lease : leases) {
            rateLeft -= lease.rate();
            burstLeft -= lease.burst();
            if (rateLeft < 0 || burstLeft < 0) {
                return true;
            }
        }
        return false;
    }

    private static AccountView view(Tables tables, Book book, Account account, Reports reports) {
        List<LeaseView> leases = new ArrayList<>();
        for (Lease lease : account.leases()) {
            Holder holder = tables.holder(lease.holderId());
            leases.add(new LeaseView(
                    lease.id(),
                    holder.id,
                    holder.region,
                    lease.epoch(),
                    lease.rate(),
                    lease.burst(),
                    lease.grantedAtNanos(),
                    account.id.isReserve() ? book.reserveExpiryNanos(holder) : book.expiryNanos(holder)));
        }
        return new AccountView(
                account.id,
                account.label,
                book.version(),
                account.limit(),
                account.pool(tables.now()),
                leases,
                book.isQuota() ? usage(tables, book, account, reports) : null);
    }

    private static LedgerView.Usage usage(Tables tables, Book book, Account account, Reports reports) {
        long used = account.spentMicros(tables.now());
        long unreported = 0;
        for (Lease lease : account.leases()) {
            OptionalLong spent = reports.spentOf(account.id, lease);
            used += spent.orElse(0);
            unreported += spent.isPresent() ? 0 : lease.burst();
        }
        long endsAtNanos = book.policy().algorithm() instanceof Algorithm.FixedWindow fixed
                ? fixed.window().endNanos(tables.calendarNanos)
                : 0;
        return new LedgerView.Usage(used, unreported, TimeUnit.NANOSECONDS.toMillis(endsAtNanos));
    }
}
