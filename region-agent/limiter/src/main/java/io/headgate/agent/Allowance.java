package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Drift;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Recall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a holder has under one policy: the standing lease, and each key's state, in shards.
 *
 * <p>Only the control thread calls the methods that change leases, and they take the locks that they need. The terms
 * and the standing bucket change under every shard's lock, so a decision may read them under any one.
 */
abstract sealed class Allowance permits BucketAllowance, QuotaAllowance {
    static final int MAX_SHARDS = 64;

    private static final int LEAST_KEYS_PER_SHARD = 256;
    static final long FOR_EVER_NANOS = 1L << 62;

    /**
     * What all of one holder's allowances share.
     *
     * @param returns is told of every lease that has been cut
     */
    record Context(String region, Validity validity, Calendar calendar, int maxKeys, Consumer<HeldLease> returns) {}

    final String policyId;

    /** Decisions lock policies in this order, so they cannot deadlock. */
    final long lockOrder;

    final Validity validity;
    final HeldLease standing;

    final Fallback fallback;
    final Shard[] shards;

    /** Whether it is a concurrency limit. */
    final boolean holds;

    Policy policy;
    long version;
    Limit limit = Limit.ZERO;
    long validForNanos;
    long maxWaitNanos;

    /** Whether a key asks for an account as soon as it is used. */
    boolean accountsForEveryKey;

    /** Whether it is a window of which slices are a small part, so that this holder's tokens say little of the key's. */
    boolean isSlowWindow;

    /** A debit from before this was made under another limit, or from a lease that is gone. */
    long refundableSinceNanos;

    /** Set once the policy is gone from the ledger, or the holder has been dismissed. The control thread owns it. */
    boolean retired;

    private final Consumer<HeldLease> returns;

    Allowance(PolicyVersion first, Context context, long lockOrder) {
        this.policy = first.policy();
        this.version = first.version();
        this.policyId = policy.id();
        this.lockOrder = lockOrder;
        this.validity = context.validity();
        this.returns = context.returns();
        this.holds = policy.algorithm() instanceof Algorithm.Concurrency;
        this.standing = new HeldLease(policy.templateFor(context.region()));
        int count = Math.min(
                mostShards(policy), Integer.highestOneBit(Math.max(1, context.maxKeys() / LEAST_KEYS_PER_SHARD)));
        this.shards = new Shard[count];
        Arrays.setAll(shards, i -> new Shard(context.maxKeys() / count));
        this.fallback = new Fallback(this, AccountId.reserve(policyId, context.region()));
    }

    static Allowance of(PolicyVersion first, Context context, long lockOrder) {
        return first.policy().algorithm() instanceof Algorithm.Quota
                ? new QuotaAllowance(first, context, lockOrder)
                : new BucketAllowance(first, context, lockOrder);
    }

    /** Makes the leases fit the terms that have just been set. */
    abstract void adopt(Limit old, Limit oldReserve, long nowNanos);

    /** Cuts the lease to no more than {@code keep}, as far as that can be done now. */
    abstract void trim(HeldLease lease, Share keep, long nowNanos);

    /** The lease has given up so much empty burst or, if negative, has been granted it. */
    abstract void resized(HeldLease lease, long emptyMicrosCut, long nowNanos);

    /** Gives the lease the tokens that are due back. */
    void catchUp(HeldLease lease, long nowNanos) {}

    /** Returns what it can of a cut that had to wait, and says whether that was anything. */
    boolean payOwed(HeldLease lease, long nowNanos) {
        return false;
    }

    /** Returns an account's spent burst, if that is better kept in the ledger, and says whether it did. */
    boolean returnSpent(HeldLease lease, long nowNanos) {
        return false;
    }

    /** See {@link io.headgate.model.stream.ReturnTotals}. */
    long cutAtNanos(HeldLease lease) {
        return 0;
    }

    /** The leases are gone. */
    void forgetSpending(long nowNanos) {
        forgetRefunds(nowNanos);
    }

    final void forgetRefunds(long nowNanos) {
        refundableSinceNanos = nowNanos + 1;
        forEachLease(lease -> lease.refunds = null);
    }

    /** Names one key under this policy, to those who queue for it. */
    final long limitId(long key) {
        return 31 * key + lockOrder;
    }

    /** There may be a hundred thousand policies for particular clients, and none of them is busy on every thread. */
    private static int mostShards(Policy policy) {
        if (policy.hasOneKey() || !policy.action().hasLimit()) {
            return 1;
        }
        return Stream.of(Attributes.TENANT, Attributes.CREDENTIAL, Attributes.USER)
                        .anyMatch(policy.match()::containsKey)
                ? 2
                : MAX_SHARDS;
    }

    Shard shardOf(long key) {
        return shards[shardIndexOf(key)];
    }

    /** Shards are locked in this order. */
    final int shardIndexOf(long key) {
        return (int) key & (shards.length - 1);
    }

    /** Whether the policy has no limit any more, or never had one. */
    boolean isDeleted() {
        return limit.burst() == 0;
    }

    /** Whether each process has the whole limit, with no lease. */
    boolean isUnleased() {
        return policy.enforcement() == Enforcement.AGENT;
    }

    /** Takes on new terms. */
    void revise(PolicyVersion next, boolean deleted, LongSupplier clock) {
        withAllLocks(clock, now -> {
            Limit old = limit;
            Limit oldReserve = isDeleted() ? Limit.ZERO : policy.reserve();
            boolean sameMode = !isDeleted() && next.policy().onDisconnect().equals(policy.onDisconnect());
            fallback.onReserve = false;
            policy = next.policy();
            version = next.version();
            limit = deleted ? Limit.ZERO : policy.limit();
            validForNanos = isUnleased()
                    ? FOR_EVER_NANOS
                    : Drift.validForNanos(policy.leaseDuration().toNanos());
            fallback.forNanos = Drift.validForNanos(policy.reserveDuration().toNanos());
            maxWaitNanos = policy.maxWait().toNanos();
            accountsForEveryKey =
                    !isUnleased() && policy.algorithm() instanceof Algorithm.FixedWindow fixed && fixed.isLong();
            isSlowWindow = !holds
                    && policy.algorithm() instanceof Algorithm.Quota quota
                    && quota.period().compareTo(QuotaAllowance.LONGEST_WINDOW_KEPT) > 0;
            if (old.burst() == 0) {
                forgetRefunds(now - 1);
            }
            forgetOutlooks(now);
            adopt(old, oldReserve, now);
            if (!sameMode) {
                fallback.prepare(policy.onDisconnect(), now);
            }
        });
    }

    /** The ledger has freed every lease. The keys that have accounts still do. */
    void expire(LongSupplier clock) {
        withAllLocks(clock, now -> {
            forgetOutlooks(now);
            forEachLease(lease -> drop(lease, now));
            forgetSpending(now);
        });
    }

    void expireReserve(LongSupplier clock) {
        withAllLocks(clock, now -> drop(fallback.reserve, now));
    }

    /** Gives up the leases, which are about to lapse. What is left in them tops up the reserve. */
    void fallBackOnReserve(LongSupplier clock) {
        withAllLocks(clock, now -> {
            forgetOutlooks(now);
            forEachLease(lease -> {
                if (!lease.size().isNone()) {
                    cut(lease, lease.size(), now);
                }
            });
            forgetRefunds(now);
            fallback.onReserve = true;
        });
    }

    void returnEverything(LongSupplier clock) {
        withAllLocks(clock, now -> {
            for (Shard shard : shards) {
                shard.catchUpAll(now);
            }
            forEachLease(lease -> cut(lease, beyond(lease, Share.NONE, now), now));
            cut(fallback.reserve, beyond(fallback.reserve, Share.NONE, now), now);
            forgetSpending(now);
        });
    }

    /** Copies the key's balance, and the standing lease's totals: the ledger may not have seen the latest yet. */
    void fork(AccountId account, long leaseId, LongSupplier clock) {
        Shard shard = shardOf(account.key());
        shard.locked(clock, now -> {
            HeldLease lease = new HeldLease(account);
            catchUp(lease, now);
            if (leaseId != 0) {
                lease.bucket.add(standingShare(shard, account.key(), now), now);
                lease.id = leaseId;
                lease.owedMicros = standing.owedMicros;
                lease.returned = standing.returned;
                lease.confirmedSerial = standing.confirmedSerial;
                returns.accept(lease);
            }
            lease.lastSpareMicros = Math.max(0, limit.burst() - lease.usableBurst());
            fallback.forked(shard, lease, now);
            shard.table.remove(shard.table.find(account.key()));
            shard.makeBusy(this, account.key()).lease = lease;
            payOwed(lease, now);
        });
    }

    void close(long key, LongSupplier clock) {
        withBusyKey(key, clock, (busy, now) -> {
            Shard shard = busy.shard;
            if (busy.lease != null) {
                fallback.closed(shard, busy.lease, now);
            }
            busy.lease = null;
            if (busy.demand != null) {
                busy.demand.expect(null, now);
            }
            shard.dropIfUnused(busy);
        });
    }

    void grant(Event.Granted grant, LongSupplier clock) {
        HeldLease lease = Objects.requireNonNull(leaseOf(grant.account().key()), "a grant names an unknown account");
        // A bucket that refills is no reserve.
        fallback.onReserve = false;
        withLockOf(lease, clock, now -> {
            lease.identify(grant.leaseId());
            catchUp(lease, now);
            lease.grow(grant.share(), now);
            // The ledger grants only while all leases, as it counts them, fit the limit.
            lease.owedMicros = 0;
            resized(lease, -grant.share().emptyBurst(), now);
            if (lease == fallback.reserve) {
                fallback.reserveGrew(grant.share(), now);
            }
        });
    }

    void recall(Recall recall, LongSupplier clock) {
        HeldLease lease = leaseOf(recall.account().key());
        if (lease == null) {
            return;
        }
        withLockOf(lease, clock, now -> trim(lease, recall.keep(), now));
    }

    @Nullable
    HeldLease leaseOf(long key) {
        if (key == AccountId.TEMPLATE_KEY || key == AccountId.RESERVE_KEY) {
            return key == AccountId.TEMPLATE_KEY ? standing : fallback.reserve;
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

    /** The turns in which it has a shard to sweep. */
    IntStream sweepTurns() {
        return IntStream.range(0, shards.length).map(index -> Math.floorMod(index - lockOrder, MAX_SHARDS));
    }

    /** One of {@link #MAX_SHARDS} turns, which together forget every key that has refilled. */
    void sweep(int turn, LongSupplier clock) {
        int index = (int) ((turn + lockOrder) % MAX_SHARDS);
        if (index == 0) {
            withAllLocks(clock, now -> {
                standing.reanchor(now);
                fallback.reanchor(now);
                payOwed(standing, now);
            });
        }
        Shard shard = shards[index];
        shard.locked(clock, now -> {
            shard.catchUpAll(now);
            standing.bucket.sweep(shard.table, now);
            fallback.sweep(shard, now);
        });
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
        return standing.bucket.shareOf(shard.table, key, nowNanos);
    }

    /**
     * What to cut from a lease to leave no more than {@code keep}. From one that stands for every key it carries only
     * tokens that every key still has, or a key that spent them here could spend them elsewhere.
     */
    final Share beyond(HeldLease lease, Share keep, long nowNanos) {
        if (lease.account.isKey()) {
            return lease.bucket.share(nowNanos).beyond(keep);
        }
        long burst = Math.max(0, lease.bucket.burst() - keep.burst());
        long tokens = lease == fallback.reserve
                ? fallback.armedForEveryKey(nowNanos)
                : leastTokens(standing.bucket, shard -> shard.table, nowNanos);
        return new Share(Math.max(0, lease.bucket.rate() - keep.rate()), burst, Math.max(0, Math.min(burst, tokens)));
    }

    final long leastTokens(Bucket bucket, Function<Shard, KeyTable> table, long nowNanos) {
        return Arrays.stream(shards)
                .mapToLong(shard -> bucket.leastTokens(table.apply(shard), nowNanos))
                .min()
                .orElseThrow();
    }

    final long lapsedNanos(long nowNanos) {
        return Math.max(0, -validity.leftNanos(validForNanos, nowNanos));
    }

    final void cut(HeldLease lease, Share share, long nowNanos) {
        shrink(lease, share, nowNanos);
        if (lease.id != 0) {
            lease.noteCut(share, cutAtNanos(lease));
            returns.accept(lease);
        }
    }

    private void drop(HeldLease lease, long nowNanos) {
        shrink(lease, lease.size(), nowNanos);
        lease.identify(0);
    }

    private void shrink(HeldLease lease, Share share, long nowNanos) {
        lease.shrink(share, lapsedNanos(nowNanos), nowNanos);
        lease.owedMicros = Math.min(lease.owedMicros, lease.bucket.burst());
        resized(lease, share.emptyBurst(), nowNanos);
        if (lease == fallback.reserve) {
            fallback.reserveShrank(share, nowNanos);
        }
    }

    final void forEachLease(Consumer<HeldLease> action) {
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
        if (!lease.account.isKey()) {
            withAllLocks(clock, action);
        } else {
            shardOf(lease.account.key()).locked(clock, action);
        }
    }

    final void withAllLocks(LongSupplier clock, LongConsumer action) {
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
