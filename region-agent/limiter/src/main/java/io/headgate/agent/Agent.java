package io.headgate.agent;

import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.LeaderMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * All of a region agent's logic, with no thread, clock or I/O of its own, so that the simulator runs the same code as
 * production. Applications use {@code Limiter}, which hosts one of these; this class may change in any release.
 *
 * <p>Any thread may decide and read the counters. Everything else belongs to one control thread.
 */
public final class Agent {
    /** Every policy's keys are swept once in 64 of these. */
    private static final long SWEEP_NANOS = 150_000_000;

    private static final long LONG_PAUSE_NANOS = 60_000_000_000L;

    /** A wall clock that gains this much on the monotonic one means that the host was suspended. */
    private static final long SUSPEND_NANOS = 500_000_000;

    /**
     * What an agent is, and its caps.
     *
     * @param maxTrackedKeys for each policy, the most keys whose use of a standing lease is remembered exactly
     * @param maxWaiters the most requests that may wait for a lease at once
     * @param maxPolicyAge how long it may decide without hearing from a leader
     * @param historyLines zero, or the power of two that sizes the history by which it explains and settles decisions
     */
    public record Settings(
            String region, String name, int maxTrackedKeys, int maxWaiters, Duration maxPolicyAge, int historyLines) {
        public static final int DEFAULT_HISTORY_LINES = 1 << 17;
        public static final Duration DEFAULT_MAX_POLICY_AGE = Duration.ofDays(1);
        public static final Duration LEAST_MAX_POLICY_AGE = Duration.ofSeconds(5);
        public static final Duration MOST_MAX_POLICY_AGE = Duration.ofDays(366);
        public static final int DEFAULT_MAX_TRACKED_KEYS = 4_000_000;
        public static final int DEFAULT_MAX_WAITERS = 10_000;
        public static final int MOST_TRACKED_KEYS = 200_000_000;

        public Settings {
            AgentMessage.Hello.checkNames(region, name);
            if (maxTrackedKeys < 1 || maxTrackedKeys > MOST_TRACKED_KEYS) {
                throw new IllegalArgumentException("the cap on tracked keys must be from 1 to " + MOST_TRACKED_KEYS);
            }
            if (maxWaiters < 0) {
                throw new IllegalArgumentException("the cap on waiting requests must not be negative");
            }
            if (maxPolicyAge.compareTo(LEAST_MAX_POLICY_AGE) < 0 || maxPolicyAge.compareTo(MOST_MAX_POLICY_AGE) > 0) {
                throw new IllegalArgumentException("the greatest age of the policies must be from 5s to 366d");
            }
        }

        /** With the default of everything else, and no history. */
        public Settings(String region, String name, int maxTrackedKeys, int maxWaiters) {
            this(region, name, maxTrackedKeys, maxWaiters, DEFAULT_MAX_POLICY_AGE, 0);
        }
    }

    /** What an agent needs of the process around it. None of these may call back into the agent. */
    public interface Host {
        /** A monotonic clock, read on any thread. */
        long nanos();

        long wallMillis();

        default long wallNanos() {
            return TimeUnit.MILLISECONDS.toNanos(wallMillis());
        }

        long newNonce();

        /** Asks, from any thread, for a {@link #step} soon. */
        void wake();

        void send(AgentMessage message);

        /** The stream is silent or leads to a deposed leader: drop it, and try the next coordinator. */
        void reconnect();
    }

    /** What other threads may read of the policies. */
    private record Published(
            List<Allowance> allowances, Validity validity, int policies, long validForNanos, Set<TokenHash> callers) {}

    private final Settings settings;
    private final Host host;
    private final LongSupplier clock;
    private final Asks asks;
    private final Decider decider;
    private final Reviews reviews;
    private final Calendar calendar = new Calendar();

    private Uplink uplink;
    private Holdings holdings;
    private long incarnation;
    private @Nullable Handover handover;
    private boolean left;
    private long wallMinusMonotonicNanos;
    private long sweepDueNanos;
    private int sweepTurn;

    private volatile @Nullable Published published;
    private volatile boolean settled;
    private volatile long epoch;
    private volatile long accounts;

    public Agent(Settings settings, Host host) {
        this.settings = settings;
        this.host = host;
        this.clock = host::nanos;
        this.asks = new Asks(settings.maxWaiters(), host::wake);
        DecisionHistory history = new DecisionHistory(settings.historyLines());
        this.decider = new Decider(
                new Teller(clock, asks, settings.maxPolicyAge()),
                host::wallMillis,
                asks,
                history,
                new Settlements(history, asks, clock));
        this.uplink = new Uplink(settings, host);
        this.reviews = new Reviews(asks, decider, clock, this::report);
        this.holdings = new Holdings(settings, calendar, clock, reviews, this::publish);
        this.sweepDueNanos = host.nanos();
        this.decider.teller.leaderHeardAtNanos = sweepDueNanos;
        this.wallMinusMonotonicNanos = host.wallMillis() * 1_000_000 - sweepDueNanos;
    }

    /** Decides at once. If the key may have tokens elsewhere, it refuses and has them fetched for next time. */
    public boolean tryAcquire(Request request, @Nullable Decision into) {
        return decider.decideNow(request, into);
    }

    /**
     * Returns null with the decision in {@code into}, or else a future for a request that waits for a lease, for at
     * most {@code maxWaitNanos} and the policy's {@code max_wait}. The future completes on the control thread.
     */
    public @Nullable CompletableFuture<Decision> tryAcquireOrWait(Request request, Decision into, long maxWaitNanos) {
        Waiter waiter = decider.decideOrPark(request, into, maxWaitNanos);
        return waiter == null ? null : waiter.future();
    }

    /** Makes an admission's cost what it turned out to be. {@code freed} is given the id of each limit that is refunded. */
    public Settlement settle(long decisionId, long cost, LongConsumer freed) {
        return decider.settlements.settle(decisionId, new Request().cost(cost).costMicros(), freed);
    }

    /** Ends an admission's holds. {@code freed} is given the id of each limit that had one. */
    public Settlement release(long decisionId, LongConsumer freed) {
        return decider.settlements.release(decisionId, freed);
    }

    /** An id for each policy and key that the request would be charged to. */
    long[] limitIds(Request request) {
        return decider.limitIds(request);
    }

    /** Whether it has the policies and its standing leases, and can still admit requests under the longest-lived of them. */
    public boolean isReady() {
        Published now = published;
        return settled
                && now != null
                && !decider.teller.isStale(host.nanos())
                && now.validity().leftNanos(now.validForNanos(), host.nanos()) > 0;
    }

    /** Null if the decision is not, or no longer, in the history. */
    public @Nullable Explanation explain(long decisionId) {
        return decider.history.explain(
                decisionId, nanos -> Instant.ofEpochMilli(host.wallMillis() - (host.nanos() - nanos) / 1_000_000));
    }

    /** Whether the token may ask for decisions, as far as this agent has heard. */
    public boolean knowsCaller(TokenHash token) {
        Published now = published;
        return now != null && now.callers().contains(token);
    }

    /** How long ago the policies were last known to be current, or -1 if it has never had any. */
    public long policyAgeNanos() {
        return published == null ? -1 : host.nanos() - decider.teller.leaderHeardAtNanos;
    }

    public long shadowDenials() {
        return decider.shadowDenials();
    }

    public long decisions(Reason reason) {
        return decider.count(reason).sum();
    }

    public long waitedDecisions() {
        return decider.waitedCount();
    }

    public int waiters() {
        return asks.waiters();
    }

    public long trackedKeys() {
        return sum(KeyTable::size);
    }

    /** Keys forgotten before they had refilled, under the policies now in force. */
    public long evictions() {
        return sum(KeyTable::evictions);
    }

    public long accounts() {
        return accounts;
    }

    public long epoch() {
        return epoch;
    }

    public int policies() {
        Published now = published;
        return now == null ? 0 : now.policies();
    }

    /** A new stream is open. */
    public void connected() {
        holdings.returns.resendAll();
        uplink.open(host.nanos());
    }

    public void disconnected() {
        uplink.close();
    }

    public void receive(LeaderMessage message) {
        if (left || message.nonce() != uplink.nonce) {
            return;
        }
        if (message.incarnation() == incarnation && message.epoch() < epoch) {
            uplink.close();
            host.reconnect();
        } else if (message instanceof LeaderMessage.Update update) {
            if (message.incarnation() == incarnation || !uplink.hasJoined()) {
                incarnation = update.incarnation();
                epoch = update.epoch();
                apply(update);
            }
        } else if (message instanceof LeaderMessage.Advance advance) {
            if (message.incarnation() == incarnation) {
                checkForSuspend();
                uplink.receive(advance, holdings.validity, host.nanos());
            }
        } else if (uplink.hasJoined()) {
            // A join that was refused is tried again when its stream falls silent.
            startAnew();
        }
    }

    /** Does what is due, and returns the nanos until it should be called again at the latest. */
    public long step() {
        checkForSuspend();
        // Here and not on receipt, so that a run of updates costs one compilation of the rules.
        holdings.publishRules();
        long lapseInNanos = holdings.watchForLapse();
        long reviewInNanos = Math.min(lapseInNanos, reviews.run());
        long now = host.nanos();
        long sendInNanos = left ? Long.MAX_VALUE : uplink.flush(holdings, false, now);
        if (now - sweepDueNanos >= 0) {
            // After a long pause every turn is overdue, and a bucket's refill may have saturated.
            long turns =
                    Math.min(Allowance.MAX_SHARDS, 1 + (now - sweepDueNanos) / LONG_PAUSE_NANOS * Allowance.MAX_SHARDS);
            sweepDueNanos = now + SWEEP_NANOS;
            decider.settlements.sweep(now);
            for (int i = 0; i < turns; i++) {
                sweepTurn = (sweepTurn + 1) % Allowance.MAX_SHARDS;
                holdings.sweep(sweepTurn);
            }
        }
        return Math.min(Math.min(reviewInNanos, sendInNanos), sweepDueNanos - now);
    }

    /** Call it, and go on stepping, until it returns true; then {@link #leave}. That takes at most a second and a half. */
    public boolean prepareToLeave() {
        if (!decider.teller.isLeaderInReach(host.nanos())) {
            return true;
        }
        if (handover == null) {
            handover = new Handover(holdings.allowances(), clock, this::report);
        }
        return handover.isDone(host.nanos());
    }

    /** Stops deciding, answers the waiters, and sends every lease back with its tokens. */
    public void leave() {
        if (!left) {
            left = true;
            holdings.publishRules();
            holdings.allowances().forEach(allowance -> allowance.returnEverything(clock));
            holdings.retire();
            holdings.returns.resendAll();
            uplink.flush(holdings, true, host.nanos());
            reviews.releaseWaiters();
        }
    }

    private void apply(LeaderMessage.Update update) {
        checkForSuspend();
        calendar.hear(update, host.wallNanos(), host.nanos());
        boolean current = uplink.receive(update, holdings::apply, host.nanos());
        if (current) {
            decider.teller.leaderHeardAtNanos = host.nanos();
            holdings.advise(update.recalls(), update.outlooks());
        }
        accounts = holdings.accounts();
        if (current && update.settled()) {
            settled = true;
        }
    }

    private void publish(RuleSet rules) {
        List<Allowance> limits = new ArrayList<>();
        long shortest = Policy.DEFAULT_LEASE_DURATION.toNanos();

        long longestEnforced = 0;
        for (Rule rule : holdings.rules()) {
            Allowance allowance = rule.allowance;
            if (rule.action.hasLimit()) {
                limits.add(allowance);
                if (allowance.holds) {
                    decider.settlements.anyPolicyHolds = true;
                }
                shortest = Math.min(shortest, allowance.validForNanos);

                if (rule.action == Action.ENFORCE && !allowance.isUnleased()) {
                    longestEnforced = Math.max(longestEnforced, allowance.fallback.forNanos);
                }
            }
        }
        uplink.paceHeartbeats(shortest, host.nanos());

        decider.rules = rules;
        // With no enforced lease to lapse, it can decide until its policies are stale.
        published = new Published(
                limits,
                holdings.validity,
                holdings.rules().size(),
                longestEnforced == 0 ? Allowance.FOR_EVER_NANOS : longestEnforced,
                holdings.callers);
    }

    /** The old rules stay, with no valid lease, until the new holder has its own: never "no policy" in between. */
    private void startAnew() {
        settled = false;
        holdings.retire();
        holdings = holdings.successor();
        uplink = new Uplink(settings, host);
        uplink.open(host.nanos());
    }

    /** A suspend stops the monotonic clock while the ledger's runs on, so the leases may have expired unnoticed. */
    private void checkForSuspend() {
        // A pause between the readings must not look like a jump, now or at the next check.
        long before = host.nanos();
        long wallNanos = host.wallMillis() * 1_000_000;
        long now = host.nanos();
        if (wallNanos - now - wallMinusMonotonicNanos > SUSPEND_NANOS) {
            holdings.validity.revoke(now);
            uplink.heartbeatNow(now + 1);
        }
        wallMinusMonotonicNanos = wallNanos - before;
    }

    private void report(Demand demand) {
        uplink.report(demand);
    }

    private long sum(ToLongFunction<KeyTable> figure) {
        Published now = published;
        return now == null
                ? 0
                : now.allowances().stream()
                        .mapToLong(allowance -> allowance.sum(figure))
                        .sum();
    }
}
