package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.policy.OnDisconnect;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one policy spends from once its leases have lapsed: the emergency reserve, or the local limit. It changes as its
 * allowance does: on the control thread, under every shard's lock.
 */
final class Fallback {
    /** This holder's part of its region's emergency reserve. Only its size counts. */
    final HeldLease reserve;

    /** From a heartbeat to the end of {@code on_disconnect}. */
    long forNanos;

    /** The limit of {@code on_disconnect: local}, which every key shares like a standing lease. */
    @Nullable
    Bucket local;

    /** Whether the leases have been given up, so that the fallback buckets hold just the reserve. */
    volatile boolean onReserve;

    private final Allowance allowance;
    private final HeldLease standing;

    Fallback(Allowance allowance, AccountId reserveId) {
        this.allowance = allowance;
        this.standing = allowance.standing;
        this.reserve = new HeldLease(reserveId);
    }

    /** The bucket that keys without an account fall back on, if the policy has one. */
    @Nullable
    Bucket shared() {
        return local != null ? local : standing.fallback;
    }

    void prepare(OnDisconnect mode, long nowNanos) {
        boolean emergency = mode instanceof OnDisconnect.Emergency;
        if (emergency && standing.fallback != null) {
            return;
        }
        local = null;
        if (mode instanceof OnDisconnect.Local own) {
            local = new Bucket();
            local.add(own.limit().full(), nowNanos);
        }
        allowance.forEachLease(lease -> lease.fallback = emergency ? lease.bucket.copy() : null);
        for (Shard shard : allowance.shards) {
            shard.fallbackTable = emergency ? shard.table.copy() : local != null ? shard.table.emptyLike() : null;
        }
    }

    /** Needs only the shard's lock. */
    void forked(Shard shard, HeldLease lease, long nowNanos) {
        if (standing.fallback != null && shard.fallbackTable != null) {
            Reserve.fork(standing.fallback, shard.fallbackTable, lease, nowNanos);
        }
    }

    /** Needs only the shard's lock. */
    void closed(Shard shard, HeldLease lease, long nowNanos) {
        if (standing.fallback != null && shard.fallbackTable != null) {
            long tokens = allowance
                    .standingShare(shard, lease.account.key(), nowNanos)
                    .tokens();
            Reserve.close(standing.fallback, shard.fallbackTable, lease, tokens, nowNanos);
        }
    }

    /** Needs only the shard's lock. */
    void sweep(Shard shard, long nowNanos) {
        Bucket bucket = shared();
        if (bucket != null && shard.fallbackTable != null) {
            bucket.sweep(shard.fallbackTable, nowNanos);
        }
    }

    void reanchor(long nowNanos) {
        if (local != null) {
            local.reanchor(nowNanos);
        }
    }

    void reserveGrew(Share share, long nowNanos) {
        forEachBucket(bucket -> bucket.add(share, nowNanos));
    }

    void reserveShrank(Share share, long nowNanos) {
        forEachBucket(bucket -> bucket.cut(share, nowNanos));
    }

    /** The part of the reserve that no key has spent. */
    long armedForEveryKey(long nowNanos) {
        if (standing.fallback == null || allowance.lapsedNanos(nowNanos) > 0) {
            return 0;
        }
        long[] least = {
            allowance.leastTokens(standing.fallback, shard -> Objects.requireNonNull(shard.fallbackTable), nowNanos)
                    - standing.bucket.tokens(nowNanos)
        };
        allowance.forEachLease(lease -> least[0] = Math.min(least[0], Reserve.armed(lease, nowNanos)));
        return least[0];
    }

    private void forEachBucket(Consumer<Bucket> action) {
        allowance.forEachLease(lease -> {
            if (lease.fallback != null) {
                action.accept(lease.fallback);
            }
        });
    }
}
