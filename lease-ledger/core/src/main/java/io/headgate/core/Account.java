package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Row;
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
    private Limit limit;
    private long leasedRate;
    private long leasedBurst;
    private long poolTokens;
    private long poolCarry;
    private long poolAtNanos;

    Account(Row.AccountRow row, Limit limit) {
        this.id = row.id();
        this.label = row.label();
        this.limit = limit;
        this.poolTokens = row.poolTokens();
        this.poolCarry = row.poolCarry();
        this.poolAtNanos = row.poolAtNanos();
        row.leases().forEach(this::put);
    }

    static Account full(AccountId id, Limit limit, long nowNanos) {
        return new Account(new Row.AccountRow(id, "", limit.burst(), 0, nowNanos, List.of()), limit);
    }

    Row.AccountRow toRow() {
        return new Row.AccountRow(id, label, poolTokens, poolCarry, poolAtNanos, List.copyOf(leases.values()));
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
        return new Account(new Row.AccountRow(copyId, copyLabel, poolTokens, poolCarry, poolAtNanos, copies), limit);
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

    /** What is not leased, with the tokens that it has by {@code nowNanos}. */
    Share pool(long nowNanos) {
        long earned = Refill.at(poolRate()).earned(nowNanos - poolAtNanos, poolCarry);
        return new Share(poolRate(), poolBurst(), Math.min(poolBurst(), poolTokens + earned));
    }

    boolean isWholeAndFull(long nowNanos) {
        return leases.isEmpty() && pool(nowNanos).tokens() == limit.burst();
    }

    /** Raising mints nothing, and lowering truncates. Leases keep their size until they are returned or expire. */
    void setLimit(Limit newLimit, long nowNanos) {
        settle(nowNanos);
        limit = newLimit;
        poolTokens = Math.min(poolTokens, poolBurst());
    }

    void fillPool() {
        poolTokens = poolBurst();
    }

    /** Grows the holder's lease out of the pool. Returns null, and changes nothing, if the pool is too small. */
    @Nullable
    Lease grant(long holderId, Share share, LongSupplier newLeaseId, long epoch, long version, long nowNanos) {
        Share pool = pool(nowNanos);
        if (!pool.covers(share)) {
            return null;
        }
        settle(nowNanos);
        poolTokens = pool.minus(share).tokens();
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
    Outcome takeBack(long holderId, LeaseReturn report, long loweredVersion, long nowNanos) {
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
        settle(nowNanos);
        put(new Lease(
                lease.id(),
                holderId,
                lease.epoch(),
                lease.rate() - rate,
                lease.burst() - burst,
                lease.grantedAtNanos(),
                Math.max(lease.confirmedVersion(), report.policyVersion()),
                totals));
        // Tokens cut before a lowering would escape its truncation, and come back whole after a raise.
        if (lease.confirmedVersion() >= loweredVersion) {
            poolTokens = Math.min(poolBurst(), poolTokens + tokens);
        }
        return Outcome.APPLIED;
    }

    /** Frees a lease with none of its tokens: the holder may have spent them all. */
    boolean release(long holderId, long nowNanos) {
        if (!leases.containsKey(holderId)) {
            return false;
        }
        settle(nowNanos);
        remove(holderId);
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

    /** Books the pool's refill so far. Call it before the pool changes size. */
    private void settle(long nowNanos) {
        poolTokens = pool(nowNanos).tokens();
        poolCarry = poolTokens == poolBurst() ? 0 : Refill.at(poolRate()).carry(nowNanos - poolAtNanos, poolCarry);
        poolAtNanos = nowNanos;
    }

    private long poolRate() {
        return Math.max(0, limit.rate() - leasedRate);
    }

    private long poolBurst() {
        return Math.max(0, limit.burst() - leasedBurst);
    }
}
