package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Drift;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Recall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * All that a holder has under one policy: the standing lease, and each key's state, in shards.
 *
 * <p>Only the control thread calls the methods that change leases, and they take the locks that they need. The terms
 * and the standing bucket change under every shard's lock, so a decision may read them under any one.
 */
final class Allowance {
    static final int MAX_SHARDS = 64;

    private static final int LEAST_KEYS_PER_SHARD = 256;

    final String policyId;

    /** Decisions lock policies in this order, so they cannot deadlock. */
    final long lockOrder;

    final Validity validity;
    final HeldLease standing;

    PolicyVersion current;
    Limit limit = Limit.ZERO;
    long validForNanos;
    long maxWaitNanos;

    /** Set once the policy is gone from the ledger, or the holder has been dismissed. The control thread owns it. */
    boolean retired;

    private final Shard[] shards;
    private final Consumer<HeldLease> returns;

    /** {@code returns} is told of every lease that has been cut. */
    Allowance(PolicyVersion first, long lockOrder, Validity validity, int maxKeys, Consumer<HeldLease> returns) {
        this.policyId = first.policy().id();
        this.current = first;
        this.lockOrder = lockOrder;
        this.validity = validity;
        this.returns = returns;
        this.standing = new HeldLease(AccountId.template(policyId));
        int count = first.policy().hasOneKey()
                ? 1
                : Math.min(MAX_SHARDS, Integer.highestOneBit(Math.max(1, maxKeys / LEAST_KEYS_PER_SHARD)));
        this.shards = new Shard[count];
        Arrays.setAll(shards, i -> new Shard(maxKeys / count));
    }

    Shard shardOf(long key) {
        return shards[(int) key & (shards.length - 1)];
    }

    boolean isDeleted() {
        return limit.burst() == 0;
    }

    /** Takes on new terms. If they are lower, every lease is cut at once, and says so even if the cut is nothing. */
    void revise(PolicyVersion version, Limit newLimit, LongSupplier clock) {
        withAllLocks(clock, now -> {
            Limit old = limit;
            current = version;
            limit = newLimit;
            validForNanos = Drift.validForNanos(version.policy().leaseDuration().toNanos());
            maxWaitNanos = version.policy().maxWait().toNanos();
            forgetOutlooks(now);
            if (newLimit.isLowerThan(old)) {
                forEachLease(lease -> {
                    Share size = new Share(lease.bucket.rate(), lease.bucket.burst(), 0);
                    cut(lease, size.minus(newLimit.keptOf(size, old)), now);
                });
            }
        });
    }

    /** The ledger has freed every lease. The keys that have accounts still do. */
    void expire(LongSupplier clock) {
        withAllLocks(clock, now -> {
            forgetOutlooks(now);
            forEachLease(lease -> {
                lease.bucket.cut(new Share(lease.bucket.rate(), lease.bucket.burst(), 0), now);
                lease.identify(0);
            });
        });
    }

    void returnEverything(LongSupplier clock) {
        withAllLocks(
                clock,
                now -> forEachLease(lease -> cut(
                        lease, lease == standing ? standingBeyond(Share.NONE, now) : lease.bucket.share(now), now)));
    }

    /** Copies the key's balance, and the standing lease's totals: the ledger may not have seen the latest yet. */
    void fork(AccountId account, long leaseId, LongSupplier clock) {
        Shard shard = shardOf(account.key());
        shard.locked(clock, now -> {
            HeldLease lease = new HeldLease(account);
            if (leaseId != 0) {
                lease.bucket.add(standingShare(shard, account.key(), now), now);
                lease.id = leaseId;
                lease.returned = standing.returned;
                lease.confirmedSerial = standing.confirmedSerial;
                returns.accept(lease);
            }
            shard.table.remove(shard.table.find(account.key()));
            shard.makeBusy(this, account.key()).lease = lease;
        });
    }

    void close(long key, LongSupplier clock) {
        withBusyKey(key, clock, (busy, now) -> {
            busy.lease = null;
            if (busy.demand != null) {
                busy.demand.expect(null, now);
            }
            busy.shard.dropIfUnused(busy);
        });
    }

    void grant(Event.Granted grant, LongSupplier clock) {
        HeldLease lease = Objects.requireNonNull(leaseOf(grant.account().key()), "a grant names an unknown account");
        withLockOf(lease, clock, now -> {
            lease.identify(grant.leaseId());
            lease.bucket.add(grant.share(), now);
        });
    }

    void recall(Recall recall, LongSupplier clock) {
        HeldLease lease = leaseOf(recall.account().key());
        if (lease == null) {
            return;
        }
        withLockOf(lease, clock, now -> {
            Share cut = lease == standing
                    ? standingBeyond(recall.keep(), now)
                    : lease.bucket.share(now).beyond(recall.keep());
            if (!cut.isNone()) {
                cut(lease, cut, now);
            }
        });
    }

    @Nullable
    HeldLease leaseOf(long key) {
        if (key == AccountId.TEMPLATE_KEY) {
            return standing;
        }
        Shard shard = shardOf(key);
        shard.lock();
        BusyKey busy = shard.busy(key);
        HeldLease lease = busy == null ? null : busy.lease;
        shard.unlock();
        return lease;
    }

    /** Runs the action under the key's lock, if the key is busy. */
    void withBusyKey(long key, LongSupplier clock, ObjLongConsumer<BusyKey> action) {
        Shard shard = shardOf(key);
        shard.locked(clock, now -> {
            BusyKey busy = shard.busy(key);
            if (busy != null) {
                action.accept(busy, now);
            }
        });
    }

    /** One of {@link #MAX_SHARDS} turns, which together forget every key that has refilled. */
    void sweep(int turn, LongSupplier clock) {
        int index = (int) ((turn + lockOrder) % MAX_SHARDS);
        if (index == 0) {
            withAllLocks(clock, standing.bucket::reanchor);
        }
        if (index < shards.length) {
            Shard shard = shards[index];
            shard.locked(clock, now -> shard.table.sweep(standing.bucket.fullAt(standing.bucket.credit(now))));
        }
    }

    long accounts(LongSupplier clock) {
        List<HeldLease> leases = new ArrayList<>();
        withAllLocks(clock, now -> forEachLease(leases::add));
        return leases.size() - 1L;
    }

    /** For metrics: it takes no lock, so it may be slightly behind. */
    long sum(ToLongFunction<KeyTable> figure) {
        return Arrays.stream(shards).map(shard -> shard.table).mapToLong(figure).sum();
    }

    /** The key's part of the standing lease. Needs the shard's lock. */
    Share standingShare(Shard shard, long key, long nowNanos) {
        Bucket bucket = standing.bucket;
        long credit = bucket.credit(nowNanos);
        long fullAt = shard.table.fullAt(shard.table.find(key), bucket.fullAt(credit));
        return new Share(bucket.rate(), bucket.burst(), bucket.tokens(fullAt, credit));
    }

    /** It carries only tokens that every key still has, or a key that spent them here could spend them elsewhere. */
    private Share standingBeyond(Share keep, long nowNanos) {
        Bucket bucket = standing.bucket;
        long credit = bucket.credit(nowNanos);
        long emptiest = bucket.fullAt(credit);
        for (Shard shard : shards) {
            emptiest = Bucket.later(emptiest, shard.table.emptiest(bucket.fullAt(credit)));
        }
        long burst = Math.max(0, bucket.burst() - keep.burst());
        return new Share(
                Math.max(0, bucket.rate() - keep.rate()), burst, Math.min(burst, bucket.tokens(emptiest, credit)));
    }

    private void cut(HeldLease lease, Share share, long nowNanos) {
        if (lease.id != 0) {
            lease.cut(share, nowNanos);
            returns.accept(lease);
        }
    }

    private void forEachLease(Consumer<HeldLease> action) {
        action.accept(standing);
        forEachBusyKey(busy -> {
            if (busy.lease != null) {
                action.accept(busy.lease);
            }
        });
    }

    private void forgetOutlooks(long nowNanos) {
        forEachBusyKey(busy -> {
            if (busy.demand != null) {
                busy.demand.expect(null, nowNanos);
            }
        });
    }

    private void forEachBusyKey(Consumer<BusyKey> action) {
        for (Shard shard : shards) {
            shard.busyKeys().forEach(action);
        }
    }

    private void withLockOf(HeldLease lease, LongSupplier clock, LongConsumer action) {
        if (lease == standing) {
            withAllLocks(clock, action);
        } else {
            shardOf(lease.account.key()).locked(clock, action);
        }
    }

    private void withAllLocks(LongSupplier clock, LongConsumer action) {
        for (Shard shard : shards) {
            shard.lock();
        }
        try {
            action.accept(clock.getAsLong());
        } finally {
            for (Shard shard : shards) {
                shard.unlock();
            }
        }
    }
}
