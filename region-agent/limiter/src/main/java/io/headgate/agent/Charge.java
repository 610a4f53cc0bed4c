package io.headgate.agent;

import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One policy's part in the decision being made: one key's balance, read and then debited under its shard's lock. */
final class Charge {
    /** A move loses the refill of its time in transit, so a retry time that counts on one allows for that. */
    private static final long GATHER_ALLOWANCE_NANOS = 300_000_000;

    /** A retry time this short is worth giving even though a lease may come sooner. */
    private static final long SHORT_RETRY_NANOS = 1_000_000_000;

    private static final double TREND_PART_OF_BURST = 60;
    private static final int TREND_REQUESTS = 24;

    /** How the request stands with one policy. */
    enum Standing {
        FITS(Explanation.Verdict.HAD_ROOM),
        /** This holder is short, and the leader may find the rest. */
        SHORT(Explanation.Verdict.NO_LEASE),
        EXHAUSTED(Explanation.Verdict.RATE_EXCEEDED),
        LAPSED(Explanation.Verdict.LEASE_LAPSED),
        TOO_COSTLY(Explanation.Verdict.COST_EXCEEDS_BURST);

        final Explanation.Verdict verdict;

        Standing(Explanation.Verdict verdict) {
            this.verdict = verdict;
        }
    }

    Rule rule;
    Allowance allowance;
    Shard shard;
    long key;
    Explanation.Verdict verdict = Explanation.Verdict.CHARGED;

    Standing standing = Standing.FITS;

    @Nullable
    BusyKey busy;

    /** What the key can spend here now. */
    long tokens;

    /** {@link Reason#OK}, unless the lease has lapsed and the policy has something else to spend. */
    Reason source = Reason.OK;

    private final Balance leased = new Balance();
    private final Balance fallback = new Balance();

    Charge(Rule rule, long key) {
        this.rule = rule;
        this.allowance = rule.allowance;
        this.shard = allowance.shardOf(key);
    }

    void aim(Rule newRule, long newKey) {
        if (rule != newRule) {
            rule = newRule;
            allowance = newRule.allowance;
        }
        key = newKey;
        shard = allowance.shardOf(newKey);
    }

    /** Finds the key's state. Apart from {@link #fits}, so that the cache misses of several policies overlap. */
    void locate() {
        BusyKey found = shard.busy(key);
        if (busy != found) {
            busy = found;
        }
        leased.locate(shard.table, key);
        if (shard.fallbackTable != null) {
            fallback.locate(shard.fallbackTable, key);
        }
    }

    boolean fits(long costMicros, long nowNanos) {
        leased.read(bucket(), table(), nowNanos);
        tokens = leased.tokens;
        boolean valid = validNanos(nowNanos) > 0;
        if (source != Reason.OK) {
            source = Reason.OK;
        }
        if (shard.fallbackTable != null) {
            valid = readFallback(valid, nowNanos);
        }
        // A shadow's waiters have had their answers, so a later request must not be counted ahead of them.
        long ahead = rule.action == Action.SHADOW ? waitingMicros() : 0;
        return tokens - ahead >= costMicros && valid;
    }

    /** Returns whether the key has anything valid to spend from. */
    private boolean readFallback(boolean leaseValid, long nowNanos) {
        fallback.read(fallbackBucket(), fallbackTable(), nowNanos);
        boolean fallenBack = allowance.local != null ? !leaseValid : allowance.onReserve;
        if (!fallenBack) {
            return leaseValid;
        }
        source = allowance.local != null ? Reason.DEGRADED : Reason.EMERGENCY;
        tokens = Math.max(0, fallback.tokens);
        return fallbackNanos(nowNanos) > 0;
    }

    /** Spends the cost. Returns for how long the key has been draining a standing slice that it is outgrowing, or -1 if it is not. */
    long debit(long costMicros, long nowNanos) {
        tokens -= costMicros;
        if (shard.fallbackTable != null && (source != Reason.OK || allowance.local == null)) {
            fallback.debit(fallbackBucket(), fallbackTable(), key, costMicros, nowNanos);
            if (source != Reason.OK) {
                return -1;
            }
        }
        Bucket bucket = bucket();
        long drainingNanos = leased.debit(bucket, table(), key, costMicros, nowNanos);
        return drainingNanos >= 0
                        && tokens < bucket.burst() - bucket.burst() / 8
                        && outgrowsSlice(costMicros, drainingNanos)
                ? drainingNanos
                : -1;
    }

    private boolean outgrowsSlice(long costMicros, long drainingNanos) {
        long spent = spentMicros();
        // One request is no trend, and a key that asked on the strength of it would cost a ledger write.
        if (spent <= costMicros || holdsWholeLimit()) {
            return false;
        }
        boolean runningDry = tokens < bucket().burst() / 4
                && (double) tokens * drainingNanos < (double) spent * KeyDemand.ASK_AHEAD_NANOS;
        // The other slices are full and losing their refill, which a key that goes on at three times its slice will
        // miss.
        return runningDry
                || (spent / TREND_REQUESTS >= costMicros
                        && spent > 2 * bucket().refill().earned(drainingNanos, 0)
                        && (double) allowance.limit.rate() * drainingNanos / Units.NANOS_PER_DAY
                                > allowance.limit.burst() / TREND_PART_OF_BURST
                        && isSteady(spent / costMicros));
    }

    /** Whether the key spent that in many like requests, and not in a few large ones. */
    private boolean isSteady(long spentRequests) {
        long debits = shard.table.debits(shard.table.find(key));
        return debits >= TREND_REQUESTS && spentRequests <= 2 * debits;
    }

    /** What the key itself has taken from its standing slice and not yet got back. */
    long spentMicros() {
        return leased.spentMicros(bucket(), shard.table);
    }

    /** Stores that are skipped cost no garbage-collector barrier. */
    void admitted() {
        if (verdict != Explanation.Verdict.CHARGED) {
            verdict = Explanation.Verdict.CHARGED;
        }
        if (standing != Standing.FITS) {
            standing = Standing.FITS;
        }
    }

    /** Sets {@link #standing} for a request that some policy refuses. */
    void assess(long costMicros, boolean isNew, boolean leaderInReach, long nowNanos) {
        KeyDemand demand = demand();
        if (demand != null) {
            demand.forgetOutlookIfPromised(nowNanos);
        }
        if (fits(costMicros, nowNanos)) {
            standing = Standing.FITS;
        } else if (allowance.isDeleted()) {
            standing = Standing.LAPSED;
        } else if (costMicros > allowance.limit.burst()) {
            standing = Standing.TOO_COSTLY;
        } else if (source == Reason.DEGRADED && localRetryNanos(costMicros) < fallbackNanos(nowNanos)) {
            standing = Standing.EXHAUSTED;
        } else if (source != Reason.OK || validNanos(nowNanos) <= 0) {
            standing = Standing.LAPSED;
        } else if (holdsWholeLimit() || !leaderInReach) {
            standing = Standing.EXHAUSTED;
        } else if (demand != null && demand.hasOutlook(nowNanos)) {
            // Only as many requests wait as the spare tokens could serve.
            long unclaimed = tokens + demand.spareMicros(nowNanos) - waitingMicros();
            // A saturated holder is sent what little is spare in any case, so no request need wait for it.
            boolean little = isNew
                    && bucket().rate() > 0
                    && bucket().burst() >= costMicros
                    && demand.isSaturated(unclaimed, bucket().rate(), costMicros, nowNanos);
            standing = unclaimed < costMicros || little ? Standing.EXHAUSTED : Standing.SHORT;
        } else {
            // A shadow marks at once what it would surely have refused after the wait.
            long mostElsewhere = allowance.limit.burst() - bucket().burst();
            boolean hopeless = rule.action == Action.SHADOW && tokens + mostElsewhere - waitingMicros() < costMicros;
            standing = hopeless ? Standing.EXHAUSTED : Standing.SHORT;
        }
        verdict = standing.verdict;
    }

    /** When the cost will fit if nothing else is spent, or Long.MAX_VALUE if no time can be promised. */
    long retryNanos(long costMicros, boolean leaderInReach, long nowNanos) {
        if (source == Reason.DEGRADED && standing == Standing.EXHAUSTED) {
            return localRetryNanos(costMicros);
        }
        Bucket bucket = bucket();
        long here =
                costMicros > bucket.burst() ? Long.MAX_VALUE : bucket.refill().nanosToEarn(costMicros - tokens);
        KeyDemand demand = demand();
        if (standing != Standing.EXHAUSTED) {
            return standing == Standing.SHORT && here <= SHORT_RETRY_NANOS ? here : Long.MAX_VALUE;
        } else if (holdsWholeLimit() || here <= GATHER_ALLOWANCE_NANOS) {
            return here;
        } else if (!leaderInReach || demand == null) {
            return here < validNanos(nowNanos) ? here : Long.MAX_VALUE;
        }
        long soonest = Math.min(here, demand.nanosUntilGatherable(bucket, tokens, costMicros, nowNanos));
        return soonest > Long.MAX_VALUE - GATHER_ALLOWANCE_NANOS ? Long.MAX_VALUE : soonest + GATHER_ALLOWANCE_NANOS;
    }

    /** Whole tokens, here and known to be spare elsewhere. */
    long remaining(long nowNanos) {
        KeyDemand demand = demand();
        long spare = demand == null || source != Reason.OK ? 0 : demand.spareMicros(nowNanos);
        return standing == Standing.LAPSED
                ? 0
                : Math.min(allowance.limit.burst(), tokens + spare) / Units.MICROS_PER_TOKEN;
    }

    @Nullable
    KeyDemand demand() {
        return busy == null ? null : busy.demand;
    }

    boolean hasAccount() {
        return busy != null && busy.lease != null;
    }

    /** Then this holder knows all there is to know of the key. */
    boolean holdsWholeLimit() {
        return bucket().burst() >= allowance.limit.burst() && bucket().rate() >= allowance.limit.rate();
    }

    private long waitingMicros() {
        KeyDemand demand = demand();
        return demand == null ? 0 : demand.waitingMicros;
    }

    private long validNanos(long nowNanos) {
        return allowance.validity.leftNanos(allowance.validForNanos, nowNanos);
    }

    private long fallbackNanos(long nowNanos) {
        return allowance.validity.leftNanos(allowance.fallbackForNanos, nowNanos);
    }

    private long localRetryNanos(long costMicros) {
        Bucket local = fallbackBucket();
        return costMicros > local.burst() ? Long.MAX_VALUE : local.refill().nanosToEarn(costMicros - tokens);
    }

    private @Nullable KeyTable table() {
        return hasAccount() ? null : shard.table;
    }

    private @Nullable KeyTable fallbackTable() {
        return ownFallback() == null ? shard.fallbackTable : null;
    }

    /** Only an account under an emergency policy has one. */
    private @Nullable Bucket ownFallback() {
        return busy == null || busy.lease == null ? null : busy.lease.fallback;
    }

    private Bucket fallbackBucket() {
        Bucket own = ownFallback();
        return own != null ? own : Objects.requireNonNull(allowance.sharedFallback());
    }

    private Bucket bucket() {
        return busy != null && busy.lease != null ? busy.lease.bucket : allowance.standing.bucket;
    }
}
