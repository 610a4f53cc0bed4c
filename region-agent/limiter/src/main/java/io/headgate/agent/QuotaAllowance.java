package io.headgate.agent;

import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.PolicyVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The allowance of a window or a concurrency limit. Burst that is spent stays here until it fills, since only this
 * holder knows for which keys, and when. So a cut that cannot be made yet is <em>owed</em>: no longer spendable, and
 * returned as it fills. The exception is an account under a fixed window, where the ledger knows when that will be.
 */
final class QuotaAllowance extends Allowance {
    /** Under a longer fixed window, spent burst goes back unasked, or it would all be at risk here in the next window. */
    static final Duration LONGEST_WINDOW_KEPT = Duration.ofMinutes(1);

    private final List<Spending> spendings = new ArrayList<>();

    QuotaAllowance(PolicyVersion first, Context context, long lockOrder) {
        super(first, context, lockOrder);
        for (Shard shard : shards) {
            shard.spending = policy.algorithm() instanceof Algorithm.FixedWindow fixed
                    ? new WindowSpending(shard, standing.bucket, context.calendar(), fixed.window())
                    : new LoggedSpending(shard, standing.bucket);
            spendings.add(shard.spending);
        }
    }

    @Override
    void adopt(Limit old, Limit oldReserve, long nowNanos) {
        spendings.forEach(spending -> spending.revise(policy, nowNanos));
        if (isDeleted()) {
            forEachLease(lease -> cut(lease, beyond(lease, Share.NONE, nowNanos), nowNanos));
            forgetSpending(nowNanos);
        } else if (isUnleased()) {
            standing.grow(Share.ofTokens(Math.max(0, limit.burst() - standing.bucket.burst())), nowNanos);
            standing.owedMicros = standing.bucket.burst() - limit.burst();
        } else if (limit.isLowerThan(old)) {
            forgetRefunds(nowNanos);
            forEachLease(lease -> lease.lastSpareMicros = 0);
            long slice =
                    limit.keptOf(Share.ofTokens(standing.usableBurst()), old).burst();
            // Only the ledger can tell what a key has left of the new limit, so its account starts again from the pool.
            forEachLease(lease ->
                    trim(lease, lease == standing ? Share.ofTokens(Units.wholeTokens(slice)) : Share.NONE, nowNanos));
        }
    }

    @Override
    void trim(HeldLease lease, Share keep, long nowNanos) {
        catchUp(lease, nowNanos);
        long tokens = beyond(lease, Share.NONE, nowNanos).tokens();
        long owed = Math.max(lease.owedMicros, lease.bucket.burst() - keep.burst());
        long free = Math.max(Math.min(tokens, owed), tokens - keep.tokens());
        long spent = lease.account.isKey() && isFixed() ? Math.max(0, owed - free) : 0;
        if (free + spent > 0) {
            cut(lease, new Share(0, free + spent, free), nowNanos);
        }
        lease.owedMicros = Math.max(0, owed - free - spent);
    }

    @Override
    void catchUp(HeldLease lease, long nowNanos) {
        if (lease.account.isKey()) {
            Objects.requireNonNull(shardOf(lease.account.key()).spending).catchUp(lease.account.key(), nowNanos);
        } else if (isFixed()) {
            // Logs are left to the sweeps: one that is behind only makes its key look emptier.
            spendings.forEach(spending -> spending.catchUpAll(nowNanos));
        }
    }

    @Override
    boolean payOwed(HeldLease lease, long nowNanos) {
        long owed = lease.owedMicros;
        if (owed > 0 && !isUnleased()) {
            trim(lease, lease.bucket.full(), nowNanos);
        }
        return lease.owedMicros != owed;
    }

    @Override
    boolean returnSpent(HeldLease lease, long nowNanos) {
        Share held = lease.bucket.share(nowNanos);
        boolean due = held.emptyBurst() > 0
                && policy.algorithm() instanceof Algorithm.FixedWindow fixed
                && fixed.period().compareTo(LONGEST_WINDOW_KEPT) > 0;
        if (due) {
            cut(lease, new Share(0, held.emptyBurst(), 0), nowNanos);
        }
        return due;
    }

    @Override
    long cutAtNanos(HeldLease lease) {
        List<Spending> concerned = lease.account.isKey()
                ? List.of(Objects.requireNonNull(shardOf(lease.account.key()).spending))
                : spendings;
        long latest = 0;
        for (Spending spending : concerned) {
            latest = spending instanceof WindowSpending window ? Math.max(latest, window.startNanos()) : latest;
        }
        return latest;
    }

    @Override
    void resized(HeldLease lease, long emptyMicrosCut, long nowNanos) {
        if (lease.refunds != null && emptyMicrosCut > 0) {
            lease.refunds.moved(emptyMicrosCut, 0, nowNanos);
        }
    }

    @Override
    void forgetSpending(long nowNanos) {
        super.forgetSpending(nowNanos);
        spendings.forEach(spending -> spending.forget(nowNanos));
    }

    private boolean isFixed() {
        return policy.algorithm() instanceof Algorithm.FixedWindow;
    }
}
