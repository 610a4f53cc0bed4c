package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One limit for one key, or a template: its leases and its pool. All conservation is checked here. */
final class Account {
    final AccountId id;
    final String label;

    private final NavigableMap<Long, Lease> leases = new TreeMap<>();
    private final Pool pool;
    private Limit limit;
    private Algorithm algorithm;
    private long leasedRate;
    private long leasedBurst;

    Account(Row.AccountRow row, Limit limit, Algorithm algorithm) {
        this.id = row.id();
        this.label = row.label();
        this.limit = limit;
        this.algorithm = algorithm;
        this.pool = Pool.of(row, algorithm);
        row.leases().forEach(this::put);
    }

    static Account full(AccountId id, Book book, long nowNanos) {
        Limit limit = book.limitOf(id);
        return book.open(new Row.AccountRow(id, "", limit.burst(), 0, nowNanos, List.of(), List.of()));
    }

    Row.AccountRow toRow() {
        return pool.toRow(id, label, List.copyOf(leases.values()));
    }

    /** A copy under another name. Return totals are copied too, since a standing return may be in flight. */
    Account copy(AccountId copyId, String copyLabel, LongUnaryOperator leaseIds) {
        List<Lease> copies = new ArrayList<>();
        for (Lease l : leases.values()) {
            copies.add(new Lease(
                    leaseIds.applyAsLong(l.id()),
                    l.holderId(),
                    l.epoch(),
                    l.rate(),
                    l.burst(),
                    l.grantedAtNanos(),
                    l.confirmedVersion(),
                    l.returned()));
        }
        return new Account(pool.toRow(copyId, copyLabel, copies), limit, algorithm);
    }

    Limit limit() {
        return limit;
    }

    Collection<Lease> leases() {
        return leases.values();
    }

    @Nullable
    Lease leaseOf(long holderId) {
        return leases.get(holderId);
    }

    /** What is not leased, with the tokens that it has by then. */
    Share pool(Moment now) {
        Limit size = poolSize();
        return new Share(size.rate(), size.burst(), pool.tokens(size, now));
    }

    Comeback poolComeback(Moment now) {
        return pool.comeback(now);
    }

    /** What the ledger knows to be spent of a quota. */
    long spentMicros(Moment now) {
        return pool instanceof QuotaPool quota ? quota.spentMicros(now) : 0;
    }

    boolean isWholeAndFull(Moment now) {
        return leases.isEmpty() && pool(now).tokens() == limit.burst();
    }

    boolean leasesFitTheLimit() {
        return leasedRate <= limit.rate() && leasedBurst <= limit.burst();
    }

    /** Usage is kept. Leases keep their size until they are returned or expire. */
    void revise(Limit newLimit, Algorithm newAlgorithm, Moment now) {
        pool.settle(poolSize(), now);
        limit = newLimit;
        algorithm = newAlgorithm;
        pool.revise(poolSize(), algorithm, now);
    }

    void fillPool() {
        pool.fill(poolSize());
    }

    /** Grows the holder's lease out of the pool. Returns null, and grants nothing, if the pool does not have the share. */
    @Nullable
    Lease grant(long holderId, Share share, LongSupplier newLeaseId, long epoch, long version, Moment now) {
        if (!pool(now).covers(share) || (algorithm instanceof Algorithm.Quota && share.emptyBurst() > 0)) {
            return null;
        }
        pool.settle(poolSize(), now);
        pool.lease(poolSize(), share);
        long nowNanos = now.ledgerNanos();
        Lease old = leases.get(holderId);
        Lease grown = old == null
                ? new Lease(
                        newLeaseId.getAsLong(),
                        holderId,
                        epoch,
                        share.rate(),
                        share.burst(),
                        nowNanos,
                        version,
                        ReturnTotals.NONE)
                : new Lease(
                        old.id(),
                        holderId,
                        epoch,
                        old.rate() + share.rate(),
                        old.burst() + share.burst(),
                        nowNanos,
                        old.confirmedVersion(),
                        old.returned());
        put(grown);
        return grown;
    }

    /** Shrinks a lease by what its holder has newly cut. A lease of no size is removed. */
    Outcome takeBack(long holderId, LeaseReturn report, long loweredVersion, Moment now) {
        Lease lease = leases.get(holderId);
        if (lease == null || lease.id() != report.leaseId()) {
            return new Outcome.Refused(Outcome.Cause.UNKNOWN, "the holder has no such lease");
        }
        ReturnTotals totals = report.totals();
        if (totals.serial() <= lease.returned().serial()) {
            return new Outcome.Refused(Outcome.Cause.REPEATED, "the ledger has these totals already");
        }
        long rate = totals.rate() - lease.returned().rate();
        long burst = totals.burst() - lease.returned().burst();
        long tokens = totals.tokens() - lease.returned().tokens();
        if (rate < 0 || rate > lease.rate() || tokens < 0 || tokens > burst || burst > lease.burst()) {
            return new Outcome.Refused(Outcome.Cause.OVERSUBSCRIBED, "the return is larger than the lease");
        }
        pool.settle(poolSize(), now);
        // A holder cannot cut what it has spent of a quota, so a lowering is confirmed only once the leases fit.
        boolean confirms = !(algorithm instanceof Algorithm.Quota) || leasedBurst - burst <= limit.burst();
        put(new Lease(
                lease.id(),
                holderId,
                lease.epoch(),
                lease.rate() - rate,
                lease.burst() - burst,
                lease.grantedAtNanos(),
                Math.max(lease.confirmedVersion(), confirms ? report.policyVersion() : 0),
                totals));
        pool.takeBack(
                poolSize(),
                new Share(rate, burst, tokens),
                totals.cutAtNanos(),
                lease.confirmedVersion() < loweredVersion,
                now);
        return Outcome.APPLIED;
    }

    /** Frees a lease with none of its tokens: the holder may have spent them all. */
    boolean release(long holderId, Moment now) {
        Lease lease = leases.get(holderId);
        if (lease == null) {
            return false;
        }
        pool.settle(poolSize(), now);
        remove(holderId);
        pool.forfeit(lease.burst(), now);
        return true;
    }

    private void put(Lease lease) {
        remove(lease.holderId());
        if (lease.rate() != 0 || lease.burst() != 0) {
            leases.put(lease.holderId(), lease);
            leasedRate += lease.rate();
            leasedBurst += lease.burst();
        }
    }

    private void remove(long holderId) {
        Lease old = leases.remove(holderId);
        if (old != null) {
            leasedRate -= old.rate();
            leasedBurst -= old.burst();
        }
    }

    private Limit poolSize() {
        return new Limit(Math.max(0, limit.rate() - leasedRate), Math.max(0, limit.burst() - leasedBurst));
    }

    /** The account with no leases, as if all of it had been spent at that moment. */
    Row.AccountRow emptied(Moment now) {
        Pool empty = Pool.of(new Row.AccountRow(id, label, 0, 0, now.ledgerNanos(), List.of(), List.of()), algorithm);
        empty.forfeit(limit.burst(), now);
        return empty.toRow(id, label, List.of());
    }
}
