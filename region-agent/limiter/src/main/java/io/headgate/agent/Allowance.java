package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Drift;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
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
final class Allowance {
    static final int MAX_SHARDS = 64;

    private static final int LEAST_KEYS_PER_SHARD = 256;
    static final long FOR_EVER_NANOS = 1L << 62;

    final String policyId;

    /** Decisions lock policies in this order, so they cannot deadlock. */
    final long lockOrder;

    final Validity validity;
    final HeldLease standing;

    /** This holder's part of its region's emergency reserve. Only its size counts. */
    final HeldLease reserve;

    PolicyVersion current;
    Limit limit = Limit.ZERO;
    long validForNanos;
    long maxWaitNanos;

    /** From a heartbeat to the end of {@code on_disconnect}. */
    long fallbackForNanos;

    /** The limit of {@code on_disconnect: local}, which every key shares like a standing lease. */
    @Nullable
    Bucket local;

    /** Whether the leases have been given up, so that the fallback buckets hold just the reserve. */
    volatile boolean onReserve;

    /** Set once the policy is gone from the ledger, or the holder has been dismissed. The control thread owns it. */
    boolean retired;

    private final Shard[] shards;
    private final Consumer<HeldLease> returns;

    /** {@code returns} is told of every lease that has been cut. */
    Allowance(
            PolicyVersion first,
            String region,
            long lockOrder,
            Validity validity,
            int maxKeys,
            Consumer<HeldLease> returns) {
        this.policyId = first.policy().id();
        this.current = first;
        this.lockOrder = lockOrder;
        this.validity = validity;
        this.returns = returns;
        this.standing = new HeldLease(first.policy().templateFor(region));
        this.reserve = new HeldLease(AccountId.reserve(policyId, region));
        int count = Math.min(
                mostShards(first.policy()), Integer.highestOneBit(Math.max(1, maxKeys / LEAST_KEYS_PER_SHARD)));
        this.shards = new Shard[count];
        Arrays.setAll(shards, i -> new Shard(maxKeys / count));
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
        return shards[(int) key & (shards.length - 1)];
    }

    /** Whether the policy has no limit any more, or never had one. */
    boolean isDeleted() {
        return limit.burst() == 0;
    }

    /** Whether each process has the whole limit, with no lease. */
    boolean isUnleased() {
        return current.policy().enforcement() == Enforcement.AGENT;
    }

    /** Takes on new terms. If they are lower, every lease is cut at once, and says so even if the cut is nothing. */
    void revise(PolicyVersion version, boolean deleted, LongSupplier clock) {
        withAllLocks(clock, now -> {
            Policy policy = version.policy();
            Limit old = limit;
            Limit oldReserve = isDeleted() ? Limit.ZERO : current.policy().reserve();
            Limit newReserve = deleted ? Limit.ZERO : policy.reserve();
            boolean sameMode = !isDeleted()
                    && policy.onDisconnect().equals(current.policy().onDisconnect());
            onReserve = false;
            current = version;
            limit = deleted ? Limit.ZERO : policy.limit();
            validForNanos = isUnleased()
                    ? FOR_EVER_NANOS
                    : Drift.validForNanos(policy.leaseDuration().toNanos());
            fallbackForNanos = Drift.validForNanos(policy.reserveDuration().toNanos());
            maxWaitNanos = policy.maxWait().toNanos();
            forgetOutlooks(now);
            if (limit.isLowerThan(old) || newReserve.isLowerThan(oldReserve)) {
                forEachLease(lease -> cut(lease, lease.size().minus(limit.keptOf(lease.size(), old)), now));
                cut(reserve, reserve.size().minus(newReserve.keptOf(reserve.size(), oldReserve)), now);
            }
            if (isUnleased()) {
                long burst = limit.burst() - standing.bucket.burst();
                standing.grow(
                        new Share(limit.rate() - standing.bucket.rate(), burst, old.equals(Limit.ZERO) ? burst : 0),
                        now);
            }
            if (!sameMode) {
                prepareFallback(policy.onDisconnect(), now);
            }
        });
    }

    /** The ledger has freed every lease. The keys that have accounts still do. */
    void expire(LongSupplier clock) {
        withAllLocks(clock, now -> {
            forgetOutlooks(now);
            forEachLease(lease -> drop(lease, now));
        });
    }

    void expireReserve(LongSupplier clock) {
        withAllLocks(clock, now -> drop(reserve, now));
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
            onReserve = true;
        });
    }

    void returnEverything(LongSupplier clock) {
        withAllLocks(clock, now -> {
            forEachLease(lease -> cut(lease, beyond(lease, Share.NONE, now), now));
            cut(reserve, beyond(reserve, Share.NONE, now), now);
        });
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
            if (standing.fallback != null && shard.fallbackTable != null) {
                Reserve.fork(standing.fallback, shard.fallbackTable, lease, now);
            }
            shard.table.remove(shard.table.find(account.key()));
            shard.makeBusy(this, account.key()).lease = lease;
        });
    }

    void close(long key, LongSupplier clock) {
        withBusyKey(key, clock, (busy, now) -> {
            Shard shard = busy.shard;
            if (standing.fallback != null && shard.fallbackTable != null && busy.lease != null) {
                Reserve.close(
                        standing.fallback,
                        shard.fallbackTable,
                        busy.lease,
                        standingShare(shard, key, now).tokens(),
                        now);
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
        onReserve = false;
        withLockOf(lease, clock, now -> {
            lease.identify(grant.leaseId());
            lease.grow(grant.share(), now);
            if (lease == reserve) {
                forEachFallback(bucket -> bucket.add(grant.share(), now));
            }
        });
    }

    void recall(Recall recall, LongSupplier clock) {
        HeldLease lease = leaseOf(recall.account().key());
        if (lease == null) {
            return;
        }
        withLockOf(lease, clock, now -> {
            Share cut = beyond(lease, recall.keep(), now);
            if (!cut.isNone()) {
                cut(lease, cut, now);
            }
        });
    }

    @Nullable
    HeldLease leaseOf(long key) {
        if (key == AccountId.TEMPLATE_KEY || key == AccountId.RESERVE_KEY) {
            return key == AccountId.TEMPLATE_KEY ? standing : reserve;
        }
        Shard shard = shardOf(key);
        shard.lock();
        BusyKey busy = shard.busy(key);
        HeldLease lease = busy == null ? null : busy.lease;
        shard.unlock();
        return lease;
    }

    /** The bucket that keys without an account fall back on, if the policy has one. */
    @Nullable
    Bucket sharedFallback() {
        return local != null ? local : standing.fallback;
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
                if (local != null) {
                    local.reanchor(now);
                }
            });
        }
        Shard shard = shards[index];
        shard.locked(clock, now -> {
            standing.bucket.sweep(shard.table, now);
            Bucket fallback = sharedFallback();
            if (fallback != null && shard.fallbackTable != null) {
                fallback.sweep(shard.fallbackTable, now);
            }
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

    private void prepareFallback(OnDisconnect mode, long nowNanos) {
        boolean emergency = mode instanceof OnDisconnect.Emergency;
        if (emergency && standing.fallback != null) {
            return;
        }
        local = null;
        if (mode instanceof OnDisconnect.Local own) {
            local = new Bucket();
            local.add(own.limit().full(), nowNanos);
        }
        forEachLease(lease -> lease.fallback = emergency ? lease.bucket.copy() : null);
        for (Shard shard : shards) {
            shard.fallbackTable = emergency ? shard.table.copy() : local != null ? shard.table.emptyLike() : null;
        }
    }

    /**
     * What to cut from a lease to leave no more than {@code keep}. From one that stands for every key it carries only
     * tokens that every key still has, or a key that spent them here could spend them elsewhere.
     */
    private Share beyond(HeldLease lease, Share keep, long nowNanos) {
        if (lease.account.isKey()) {
            return lease.bucket.share(nowNanos).beyond(keep);
        }
        long burst = Math.max(0, lease.bucket.burst() - keep.burst());
        long tokens = lease == reserve
                ? armedForEveryKey(nowNanos)
                : leastTokens(standing.bucket, shard -> shard.table, nowNanos);
        return new Share(Math.max(0, lease.bucket.rate() - keep.rate()), burst, Math.max(0, Math.min(burst, tokens)));
    }

    private long armedForEveryKey(long nowNanos) {
        if (standing.fallback == null || lapsedNanos(nowNanos) > 0) {
            return 0;
        }
        long[] least = {
            leastTokens(standing.fallback, shard -> Objects.requireNonNull(shard.fallbackTable), nowNanos)
                    - standing.bucket.tokens(nowNanos)
        };
        forEachLease(lease -> least[0] = Math.min(least[0], Reserve.armed(lease, nowNanos)));
        return least[0];
    }

    private long leastTokens(Bucket bucket, Function<Shard, KeyTable> table, long nowNanos) {
        return Arrays.stream(shards)
                .mapToLong(shard -> bucket.leastTokens(table.apply(shard), nowNanos))
                .min()
                .orElseThrow();
    }

    private long lapsedNanos(long nowNanos) {
        return Math.max(0, -validity.leftNanos(validForNanos, nowNanos));
    }

    private void cut(HeldLease lease, Share share, long nowNanos) {
        shrink(lease, share, nowNanos);
        if (lease.id != 0) {
            lease.noteCut(share);
            returns.accept(lease);
        }
    }

    private void drop(HeldLease lease, long nowNanos) {
        shrink(lease, lease.size(), nowNanos);
        lease.identify(0);
    }

    private void shrink(HeldLease lease, Share share, long nowNanos) {
        lease.shrink(share, lapsedNanos(nowNanos), nowNanos);
        if (lease == reserve) {
            forEachFallback(bucket -> bucket.cut(share, nowNanos));
        }
    }

    private void forEachFallback(Consumer<Bucket> action) {
        forEachLease(lease -> {
            if (lease.fallback != null) {
                action.accept(lease.fallback);
            }
        });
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
        if (!lease.account.isKey()) {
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
