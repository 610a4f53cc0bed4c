package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ledger's state, its indexes, and the record of which rows have changed. The rules are elsewhere. */
final class Tables {
    final Caps caps;
    final NavigableMap<String, Book> books = new TreeMap<>();
    final NavigableMap<Long, Holder> holders = new TreeMap<>();
    final RowChanges rows = new RowChanges();
    final History history = new History(rows);
    final Schedule schedule = new Schedule(rows);
    final AuditLog audit = new AuditLog(rows);
    final Uploads uploads = new Uploads(rows);
    final Tokens tokens = new Tokens(this);

    @Nullable
    ClusterIdentity identity;

    long epoch;
    long nowNanos;
    long calendarNanos;

    /** The ledger time before which nothing is granted, or zero. See {@link Restoration}. */
    long holdUntilNanos;

    boolean keepsLongQuotas;

    private final Map<Long, Holder> holdersByNonce = new HashMap<>();
    private final Map<String, Integer> regionUses = new HashMap<>();
    private Set<RowKey> changed = new LinkedHashSet<>();
    private Set<Holder> changedHolders = new LinkedHashSet<>();
    private long nextId = 1;
    private long accountCount;

    Tables(Caps caps) {
        this.caps = caps;
    }

    /** Ids of holders and leases are never reused, so a late report cannot reach a newer one. */
    long newId() {
        return nextId++;
    }

    Moment now() {
        return new Moment(nowNanos, calendarNanos);
    }

    boolean isOnHold() {
        return holdUntilNanos != 0;
    }

    long accountCount() {
        return accountCount;
    }

    @Nullable
    Account account(AccountId id) {
        Book book = books.get(id.policyId());
        return book == null ? null : book.accounts.get(id);
    }

    @Nullable
    Holder holderWithNonce(long nonce) {
        return holdersByNonce.get(nonce);
    }

    Holder holder(long id) {
        return Objects.requireNonNull(holders.get(id), "a lease names a holder that does not exist");
    }

    Book book(String policyId) {
        return Objects.requireNonNull(books.get(policyId), "an account names a policy that does not exist");
    }

    /** Null for a block, which is no policy to an operator. */
    @Nullable
    PolicyVersion inForce(String policyId) {
        Book book = books.get(policyId);
        return book != null && book.isPolicyInForce() ? book.row.current() : null;
    }

    boolean hasRoomForAccount(Book book) {
        return accountCount < caps.accounts() && book.accounts.size() - book.standing.size() < caps.accountsPerPolicy();
    }

    boolean hasRoomForRegion(String region) {
        return regionUses.containsKey(region) || regionUses.size() < Caps.MAX_REGIONS;
    }

    /** Opens, full, the templates and reserves that a region lacks. They last as long as the policy, so only once. */
    void provide(Book book, String region) {
        for (AccountId id : Book.standingIds(book.policy(), region)) {
            if (!book.standing.containsKey(id)) {
                add(book, Account.full(id, book, nowNanos));
            }
        }
    }

    void add(Book book, Account account) {
        book.accounts.put(account.id, account);
        if (account.id.isKey()) {
            accountCount++;
        } else {
            book.standing.put(account.id, account);
            countRegion(account.id.region(), 1);
        }
        account.leases().forEach(lease -> countLeases(account.id, holder(lease.holderId()), 1));
        touch(account);
    }

    void remove(Book book, Account account) {
        book.accounts.remove(account.id);
        if (account.id.isKey()) {
            accountCount--;
        } else {
            book.standing.remove(account.id);
            countRegion(account.id.region(), -1);
        }
        touch(account);
    }

    void add(Holder holder) {
        countRegion(holder.region, 1);
        holders.put(holder.id, holder);
        holdersByNonce.put(holder.nonce, holder);
        touch(holder);
    }

    void remove(Holder holder) {
        holders.remove(holder.id);
        countRegion(holder.region, -1);
        holdersByNonce.remove(holder.nonce);
        holder.endStream();
        touch(holder);
    }

    /** {@code change} is 1 for a new lease and -1 for one that has ended. */
    void countLeases(AccountId account, Holder holder, int change) {
        book(account.policyId()).leaseCount += change;
        if (!account.isReserve()) {
            count(holder.leaseCounts, account.policyId(), change);
        } else if (change > 0) {
            holder.reserves.add(account.policyId());
        } else {
            holder.reserves.remove(account.policyId());
        }
    }

    /** Forgets a deleted policy once no lease of it is left. */
    void purgeIfDrained(Book book) {
        if (book.row.deleted() && book.leaseCount == 0) {
            List.copyOf(book.accounts.values()).forEach(account -> remove(book, account));
            books.remove(book.id());
            touch(book);
            tellAll(new Event.PolicyPurged(book.id()));
        }
    }

    void tell(Holder holder, Event event) {
        if (holder.outbox.size() >= caps.backlogEvents() + 4L * books.size() + accountCount) {
            holder.endStream();
        }
        if (!holder.severed) {
            holder.outbox.add(event);
        }
        touch(holder);
    }

    void tellAll(Event event) {
        holders.values().forEach(holder -> tell(holder, event));
    }

    /** Tells the holders that may lease from the account. */
    void tellAbout(AccountId account, Function<Holder, Event> event) {
        for (Holder holder : holders.values()) {
            if (account.isOpenTo(holder.region)) {
                tell(holder, event.apply(holder));
            }
        }
    }

    void touch(Book book) {
        changed.add(book.row.key());
    }

    void touch(Account account) {
        changed.add(new RowKey.OfAccount(account.id));
    }

    void touch(Holder holder) {
        changedHolders.add(holder);
    }

    void drainChanges(Consumer<Row> put, Consumer<RowKey> delete) {
        put.accept(
                new Row.LedgerRow(identity, epoch, nowNanos, calendarNanos, nextId, holdUntilNanos, keepsLongQuotas));
        for (RowKey key : changed) {
            Row row = current(key);
            if (row == null) {
                delete.accept(key);
            } else {
                put.accept(row);
            }
        }
        for (Holder holder : changedHolders) {
            if (holders.containsKey(holder.id)) {
                put.accept(holder.toRow());
            } else {
                delete.accept(new RowKey.OfHolder(holder.id));
            }
            holder.outbox.drainChanges(put, delete);
        }
        rows.drain(put, delete);
        // New sets, since clearing one that was once large stays slow.
        changed = new LinkedHashSet<>();
        changedHolders = new LinkedHashSet<>();
    }

    void restore(Row row) {
        if (row instanceof Row.LedgerRow ledger) {
            identity = ledger.identity();
            epoch = ledger.epoch();
            nowNanos = ledger.ledgerNanos();
            calendarNanos = ledger.calendarNanos();
            nextId = ledger.nextId();
            holdUntilNanos = ledger.holdUntilNanos();
            keepsLongQuotas = ledger.keepsLongQuotas();
        } else if (row instanceof Row.PolicyRow policy) {
            books.put(policy.current().policy().id(), new Book(policy));
        } else if (row instanceof Row.HolderRow holder) {
            add(new Holder(holder));
        } else if (row instanceof Row.AccountRow account) {
            Book book = book(account.id().policyId());
            add(book, book.open(account));
            changed.remove(row.key());
        } else if (row instanceof Row.EventRow event) {
            holder(event.holderId()).outbox.restore(event);
        } else if (row instanceof Row.RevisionRow revision) {
            history.restore(revision.revision());
        } else if (row instanceof Row.PendingRow pending) {
            schedule.restore(pending.pending());
        } else if (row instanceof Row.TokenRow token) {
            tokens.restore(token);
        } else if (row instanceof Row.AuditRow record) {
            audit.restore(record.audit());
        } else if (row instanceof Row.PartRow part) {
            uploads.restore(part);
        }
    }

    private void countRegion(String region, int change) {
        if (!region.isEmpty()) {
            count(regionUses, region, change);
        }
    }

    private static void count(Map<String, Integer> counts, String name, int change) {
        counts.merge(name, change, (a, b) -> a + b == 0 ? null : a + b);
    }

    private @Nullable Row current(RowKey key) {
        if (key instanceof RowKey.OfAccount of) {
            Account account = account(of.account());
            return account == null ? null : account.toRow();
        }
        Book book = books.get(((RowKey.OfPolicy) key).policyId());
        return book == null ? null : book.row;
    }
}
