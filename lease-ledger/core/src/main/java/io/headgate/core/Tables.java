package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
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
import org.jspecify.annotations.Nullable;

/** The ledger's state, its indexes, and the record of which rows have changed. The rules are elsewhere. */
final class Tables {
    final Caps caps;
    final NavigableMap<String, Book> books = new TreeMap<>();
    final NavigableMap<Long, Holder> holders = new TreeMap<>();

    @Nullable
    ClusterIdentity identity;

    long epoch;
    long nowNanos;

    private final Map<Long, Holder> holdersByNonce = new HashMap<>();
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

    long accountCount() {
        return accountCount;
    }

    @Nullable
    Account account(AccountId id) {
        Book book = books.get(id.policyId());
        return book == null ? null : book.accounts.get(id.key());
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

    boolean hasRoomForAccount(Book book) {
        return accountCount < caps.accounts() && book.accounts.size() <= caps.accountsPerPolicy();
    }

    void add(Book book, Account account) {
        book.accounts.put(account.id.key(), account);
        accountCount += account.id.isTemplate() ? 0 : 1;
        account.leases().forEach(lease -> countLeases(book, holder(lease.holderId()), 1));
        touch(account);
    }

    void remove(Book book, Account account) {
        book.accounts.remove(account.id.key());
        accountCount -= account.id.isTemplate() ? 0 : 1;
        touch(account);
    }

    void add(Holder holder) {
        holders.put(holder.id, holder);
        holdersByNonce.put(holder.nonce, holder);
        touch(holder);
    }

    void remove(Holder holder) {
        holders.remove(holder.id);
        holdersByNonce.remove(holder.nonce);
        holder.endStream();
        touch(holder);
    }

    void countLeases(Book book, Holder holder, int change) {
        book.leaseCount += change;
        holder.leaseCounts.merge(book.id(), change, (a, b) -> a + b == 0 ? null : a + b);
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
        if (holder.outbox.size() >= caps.backlogEvents() + 2L * books.size() + accountCount) {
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
        put.accept(new Row.LedgerRow(identity, epoch, nowNanos, nextId));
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
        // New sets, since clearing one that was once large stays slow.
        changed = new LinkedHashSet<>();
        changedHolders = new LinkedHashSet<>();
    }

    void restore(Row row) {
        if (row instanceof Row.LedgerRow ledger) {
            identity = ledger.identity();
            epoch = ledger.epoch();
            nowNanos = ledger.ledgerNanos();
            nextId = ledger.nextId();
        } else if (row instanceof Row.PolicyRow policy) {
            books.put(policy.current().policy().id(), new Book(policy));
        } else if (row instanceof Row.HolderRow holder) {
            add(new Holder(holder));
        } else if (row instanceof Row.AccountRow account) {
            Book book = book(account.id().policyId());
            add(book, new Account(account, book.limit()));
            changed.remove(row.key());
        } else if (row instanceof Row.EventRow event) {
            holder(event.holderId()).outbox.restore(event);
        }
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
