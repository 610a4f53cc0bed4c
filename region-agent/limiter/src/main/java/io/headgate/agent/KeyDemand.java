package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Demand.Pressure;
import io.headgate.model.stream.Outlook;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a holder knows of the requests for one key, and of the key's capacity elsewhere. Guarded by the shard's lock. */
final class KeyDemand {
    /** Ask while the tokens will last this long: about two trips to the leader, and a commit. */
    static final long ASK_AHEAD_NANOS = 400_000_000;

    private static final long LEAST_MEMORY_NANOS = 5_000_000_000L;
    private static final long MOST_MEMORY_NANOS = 60_000_000_000L;
    private static final int MEMORY_REQUESTS = 50;
    private static final long MISS_REMEMBERED_NANOS = 1_000_000_000;
    private static final long SATURATED_WITHIN_NANOS = 250_000_000;
    private static final long SATURATION_LASTS_NANOS = 4_000_000_000L;
    private static final int SATURATED_WITHIN_REQUESTS = 2;
    private static final long JUST_REFUSED_NANOS = 1_000_000_000;
    /** A key in debt claims this many times the limit, so that the refill comes to where the debt is. */
    private static final int DEBT_DEMAND = 8;

    private static final int DEBT_REQUESTS = 100;

    private static final double PUSHING_STEP = 1.0 / 64;
    private static final double PUSHING_WHEN_SATURATED = 0.21;

    final BusyKey busy;
    final AccountId account;
    final String label;
    final DemandMeter meter;

    /** Whether it counts against the cap on keys that ask without having an account. */
    final boolean countsAsAsk;

    List<Waiter> waiters = new ArrayList<>(0);

    /** The cost of the waiters together. */
    long waitingMicros;

    /** What the key was charged beyond the tokens here. It is paid before anything else, as tokens come. */
    long debtMicros;

    long debtAtNanos;

    /** When tokens that came back early last caused a review. */
    long freedAtNanos;

    /** Whether it is in the control thread's inbox. */
    boolean signalled;

    /** Whether the next review must report, and not only if something has changed. */
    boolean urgent;

    /** An admission that leaves fewer tokens than this needs a review. */
    long lowWaterMicros = Long.MAX_VALUE;

    long reviewAtNanos;
    long order;

    @Nullable
    Demand reported;

    long reportedAtNanos;

    private long leastWaitingCost;
    private long admittedAtNanos;
    private long refusedAtNanos;
    private boolean lastWasRefused;

    /** The part of recent requests that were refused although the client had just been told to wait. */
    private double pushing;

    private long promisedAtNanos;
    private long missedMicros;
    private long missedAtNanos;

    private @Nullable Outlook outlook;
    private Refill spareRefill = Refill.NONE;
    private Refill restRefill = Refill.NONE;
    private long outlookAtNanos;

    KeyDemand(BusyKey busy, String label, long costMicros, long nowNanos) {
        this.busy = busy;
        this.account = busy.allowance.standing.account.withKey(busy.key);
        this.label = label;
        this.countsAsAsk = busy.lease == null;
        long perRequestNanos = Math.min(
                MOST_MEMORY_NANOS,
                Refill.at(busy.allowance.policy.pace().rate()).nanosToEarn(costMicros));
        this.meter = new DemandMeter(
                Math.max(LEAST_MEMORY_NANOS, Math.min(MOST_MEMORY_NANOS, MEMORY_REQUESTS * perRequestNanos)), nowNanos);
        this.admittedAtNanos = nowNanos;
        this.freedAtNanos = nowNanos - Asks.FREED_REPORT_NANOS;
        this.refusedAtNanos = nowNanos - JUST_REFUSED_NANOS;
    }

    void park(Waiter waiter, long costMicros) {
        if (costMicros > 0) {
            leastWaitingCost = waitingMicros == 0 ? costMicros : Math.min(leastWaitingCost, costMicros);
        }
        waiters.add(waiter);
        waitingMicros = Units.plus(waitingMicros, costMicros);
    }

    List<Waiter> takeWaiters() {
        List<Waiter> taken = waiters;
        waiters = new ArrayList<>(0);
        waitingMicros = 0;
        return taken;
    }

    void admitted(long nowNanos) {
        admittedAtNanos = nowNanos;
        missedMicros = 0;
        lastWasRefused = false;
        pushing -= pushing * PUSHING_STEP;
    }

    /** The key was known to be exhausted. Returns whether that makes this holder saturated. */
    boolean refused(long nowNanos) {
        boolean wasSaturated = isPushing(nowNanos);

        // A client that keeps to its retry times is not saturating: nothing may be kept back from it elsewhere.
        if (lastWasRefused || nowNanos - refusedAtNanos < JUST_REFUSED_NANOS) {
            pushing += (1 - pushing) * PUSHING_STEP;
        }
        lastWasRefused = true;
        refusedAtNanos = nowNanos;
        return !wasSaturated && isPushing(nowNanos);
    }

    /** A request could not wait for tokens that may exist elsewhere. Returns whether that is news. */
    boolean missed(long costMicros, long nowNanos) {
        boolean news = missedMicros == 0 || nowNanos - missedAtNanos > MISS_REMEMBERED_NANOS;
        missedMicros = costMicros;
        missedAtNanos = nowNanos;
        return news;
    }

    /** A refusal has named a time to retry. */
    void promised(long retryNanos, long nowNanos) {
        promisedAtNanos = nowNanos + Math.min(retryNanos, Units.NANOS_PER_DAY);
    }

    /** A request that keeps to the time it was given is owed a fresh answer from the leader, not an old estimate. */
    void forgetOutlookIfPromised(long nowNanos) {
        if (lastWasRefused && nowNanos - promisedAtNanos >= 0 && waiters.isEmpty() && !isPushing(nowNanos)) {
            expect(null, nowNanos);
            promisedAtNanos = nowNanos + Units.NANOS_PER_DAY;
        }
    }

    void expect(@Nullable Outlook newOutlook, long nowNanos) {
        if (newOutlook != null && busy.lease != null) {
            busy.lease.lastSpareMicros = newOutlook.spare().tokens();
        }
        outlook = newOutlook;
        outlookAtNanos = nowNanos;
        spareRefill =
                newOutlook == null ? Refill.NONE : Refill.at(newOutlook.spare().rate());
        restRefill = newOutlook == null
                ? Refill.NONE
                : Refill.at(newOutlook.elsewhere().rate());
    }

    /** A quota's tokens can be freed at any moment, so its waiters are not refused by an outlook that crossed their ask. */
    boolean predatesWaiters(Outlook news, long nowNanos) {
        return busy.shard.spending != null && waitingMicros > 0 && !news.knowsOfWaiters() && !hasOutlook(nowNanos);
    }

    boolean hasOutlook(long nowNanos) {
        return outlook != null && nowNanos - outlookAtNanos < outlook.validForNanos();
    }

    /** The most that the leader could gather for this holder now, as far as is known. */
    long spareMicros(long nowNanos) {
        if (outlook == null || !hasOutlook(nowNanos)) {
            return 0;
        }
        long inTransit = busy.lease == null ? 0 : busy.lease.tokensInTransit;
        return inTransit
                + Math.min(
                        outlook.spare().burst(),
                        outlook.spare().tokens() + spareRefill.earned(nowNanos - outlookAtNanos, 0));
    }

    Comeback comebackElsewhere(long nowNanos) {
        return outlook == null ? Comeback.NONE : outlook.comeback().after(nowNanos - outlookAtNanos);
    }

    /** A window does not carry debt: it ends once a fixed window has nothing left, or a sliding one has passed. */
    void forgiveIfDue(long nowNanos) {
        Algorithm algorithm = busy.allowance.policy.algorithm();
        boolean nothingLeft = hasOutlook(nowNanos) && outlookAtNanos - debtAtNanos > 0 && spareMicros(nowNanos) == 0;
        if (busy.allowance.retired
                || busy.allowance.isDeleted()
                || (algorithm instanceof Algorithm.FixedWindow && nothingLeft)
                || (algorithm instanceof Algorithm.Quota quota
                        && nowNanos - debtAtNanos > quota.period().toNanos())) {
            debtMicros = 0;
        }
    }

    /** When this holder's share and the rest of the key will together hold the cost, or Long.MAX_VALUE. */
    long nanosUntilGatherable(Bucket here, long tokens, long costMicros, long nowNanos) {
        if (outlook == null) {
            return Long.MAX_VALUE;
        }
        Share rest = outlook.elsewhere();
        long restTokens = Math.min(rest.burst(), rest.tokens() + restRefill.earned(nowNanos - outlookAtNanos, 0));
        // A side without rate adds no more than it has, and a side that is full adds nothing further.
        long mostHere = here.rate() == 0 ? tokens : here.burst();
        long mostThere = rest.rate() == 0 ? restTokens : rest.burst();
        if (debtMicros == 0 && mostHere + mostThere < costMicros) {
            return Long.MAX_VALUE;
        }
        long together = here.refill().nanosToEarnWith(restRefill, costMicros - tokens - restTokens);
        if (debtMicros > 0) {
            // Debt is paid as tokens come, so no bucket overflows meanwhile.
            return together;
        }
        return Math.max(
                together,
                Math.max(
                        restRefill.nanosToEarn(costMicros - mostHere - restTokens),
                        here.refill().nanosToEarn(costMicros - mostThere - tokens)));
    }

    /** The key as the leader should see it now. Also sets the mark at which to look again. */
    Demand describe(Share held, long nowNanos) {
        long rate = meter.rate(nowNanos);
        long cost = meter.usualCostMicros();
        long wanted = waitingMicros;
        if (waitingMicros > 0) {
            cost = leastWaitingCost;
        } else if (missedMicros > held.tokens() && nowNanos - missedAtNanos < MISS_REMEMBERED_NANOS) {
            cost = missedMicros;
            wanted = missedMicros;
        }
        long requests = meter.requests();
        if (debtMicros > 0) {
            Limit pace = busy.allowance.policy.pace();
            rate = Math.max(rate, Math.min(Long.MAX_VALUE / DEBT_DEMAND, pace.rate()) * DEBT_DEMAND);
            requests = Math.max(requests, DEBT_REQUESTS);
            cost = Units.MICROS_PER_TOKEN;
            wanted = Math.min(pace.burst(), Units.plus(wanted, debtMicros));
        }
        // The leader knows nothing of refunds that are kept here, and would look for the whole cost.
        long credit = busy.lease == null || busy.lease.refunds == null ? 0 : busy.lease.refunds.creditMicros;
        if (credit > 0 && wanted > credit) {
            wanted -= credit;
            cost = cost > credit ? cost - credit : Math.min(cost, wanted);
        }
        // Holds come back as fast as they are taken.
        long drain = busy.allowance.holds ? 0 : Math.max(0, rate - held.rate());
        long lowWater = Math.max(cost, Units.earnedIn(drain, ASK_AHEAD_NANOS));
        Pressure pressure = rate > 0 && held.tokens() < lowWater ? Pressure.LOW : Pressure.EASY;
        if (rate > 0 && isSaturated(held.tokens(), held.rate(), cost, nowNanos)) {
            pressure = Pressure.SATURATED;
        }
        lowWaterMicros = rate == 0 ? Long.MAX_VALUE : pressure == Pressure.EASY ? lowWater : 0;
        return new Demand(
                account,
                label,
                rate,
                requests,
                cost,
                wanted,
                held.emptyBurst(),
                busy.owedMicros(),
                busy.comeback(nowNanos),
                pressure,
                nowNanos - admittedAtNanos);
    }

    /** Whether it is refusing a good part of its requests, and so many tokens would be gone in a moment. */
    boolean isSaturated(long tokens, long rate, long costMicros, long nowNanos) {
        return isPushing(nowNanos)
                && (tokens - Units.earnedIn(rate, SATURATED_WITHIN_NANOS)) / SATURATED_WITHIN_REQUESTS < costMicros;
    }

    private boolean isPushing(long nowNanos) {
        return pushing > PUSHING_WHEN_SATURATED
                && nowNanos - refusedAtNanos < Math.min(SATURATION_LASTS_NANOS, meter.patienceNanos());
    }
}
