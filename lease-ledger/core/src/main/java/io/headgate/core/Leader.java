package io.headgate.core;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.AgentView;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.PolicyStatus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that the leader of one term does, with no thread or clock of its own: it turns agents' messages and operators'
 * requests into entries, and committed entries into messages. One entry is in flight at a time, so each is planned
 * against the exact state that it will meet. Call it under the same lock as its {@link Ledger}.
 *
 * <p>Every {@code nowNanos} is the caller's monotonic clock. Ledger time is the last inherited stamp plus the time on
 * that clock since this leader was made, so it stands still during an election.
 */
public final class Leader {
    static final int MAX_QUEUED_REQUESTS = 256;

    /** Commits even when idle, so that a lost majority is noticed and ledger time is kept on disk. */
    private static final long IDLE_ENTRY_NANOS = 500_000_000;

    private static final long EXPIRY_CHECK_NANOS = 100_000_000;
    private static final int HOLDER_MOVE_BYTES = 64;

    private record Request(Supplier<Optional<Move>> drafter, Consumer<Outcome> done) {}

    private final Ledger ledger;
    private final Tables tables;
    private final long epoch;
    private final ClusterIdentity identity;
    private final long ledgerMinusLocalNanos;
    private final Sessions sessions;
    private final Planner planner;
    private final ShadowBoard shadows;
    private final Inquiries inquiries;

    private final Map<Long, Move.Join> joins = new LinkedHashMap<>();
    private final Map<Long, Move.Renew> renewals = new LinkedHashMap<>();
    private final Map<Long, Link> leavers = new LinkedHashMap<>();
    private final Deque<Request> requests = new ArrayDeque<>();
    private final List<Runnable> barriers = new ArrayList<>();

    private @Nullable Batch inFlight;
    private @Nullable Request requestInFlight;
    private int requestIndex;
    private boolean holdersChanged;
    private long wallClockMillis;
    private long idleEntryDueNanos;
    private long expiryCheckDueNanos;

    /** Make one only after the whole inherited log has been applied to {@code ledger}. */
    public Leader(Ledger ledger, long epoch, ClusterIdentity identityIfUnfounded, long nowNanos) {
        this.ledger = ledger;
        this.tables = ledger.tables;
        this.epoch = epoch;
        this.identity = Objects.requireNonNullElse(tables.identity, identityIfUnfounded);
        this.ledgerMinusLocalNanos = tables.nowNanos - nowNanos;
        this.sessions = new Sessions(tables, identity.incarnation(), epoch);
        this.planner = new Planner(tables, sessions);
        this.inquiries = new Inquiries(tables, sessions);
        this.shadows = new ShadowBoard(tables);
    }

    public void receive(Link link, AgentMessage message, long nowNanos) {
        long now = ledgerTime(nowNanos);
        if (message instanceof AgentMessage.Hello hello) {
            greet(link, hello, now);
            return;
        }
        Session session = sessions.of(link);
        Holder holder = session == null ? null : session.holder;
        if (session == null || holder == null) {
            return;
        }
        if (message instanceof AgentMessage.Report report && holder.id == report.holderId()) {
            take(report, session, holder, now);
        } else if (message instanceof AgentMessage.Tallies tallies && holder.id == tallies.holderId()) {
            tallies.tallies().forEach(tally -> shadows.post(holder, tally));
        }
    }

    public void disconnected(Link link) {
        sessions.forget(link);
    }

    /** Queues a move that needs no authority. Raw credentials, users and addresses in policies are digested here. */
    public void submit(Move move, Consumer<Outcome> done) {
        Move stored = move instanceof Move.ApplyPolicies apply
                ? new Move.ApplyPolicies(apply.upload(), redactor().drafts(apply.drafts()), apply.author())
                : move;
        submit(() -> Optional.of(stored), done);
    }

    /**
     * Queues an operator's request. The drafter runs within {@link #propose}, so it sees the policies, blocks and
     * tokens that its move will meet. If it gives no move, {@code done} is not called.
     */
    public void submit(Supplier<Optional<Move>> drafter, Consumer<Outcome> done) {
        if (requests.size() >= MAX_QUEUED_REQUESTS) {
            done.accept(new Outcome.Refused(Outcome.Cause.FULL, MAX_QUEUED_REQUESTS + " changes are waiting already"));
        } else {
            requests.add(new Request(drafter, done));
        }
    }

    public Redactor redactor() {
        return new Redactor(identity.digest());
    }

    /** Pending versions, blocks and fixed windows go by this clock, and nothing else does. */
    public void setWallClock(long nowMillis) {
        wallClockMillis = nowMillis;
    }

    public Optional<PolicyStatus> policyStatus(String policyId, long nowNanos) {
        return Spread.of(tables, policyId, holder -> sessions.isReachable(holder, ledgerTime(nowNanos)));
    }

    /**
     * Runs {@code done} once an entry proposed after this call has committed, which proves that the ledger is current.
     * Returns false, and never runs it, if too many wait already.
     */
    public boolean barrier(Runnable done) {
        return barriers.size() < MAX_QUEUED_REQUESTS && barriers.add(done);
    }

    /** The next entry to commit, if one is due and none is in flight. Call it after any input, and every 10 ms. */
    public @Nullable Entry propose(long nowNanos) {
        if (inFlight != null) {
            return null;
        }
        long now = ledgerTime(nowNanos);
        Moment moment = tables.now().advancedTo(now, wallClockMillis);
        Batch batch = new Batch();
        if (tables.identity == null) {
            batch.add(new Move.Found(identity), HOLDER_MOVE_BYTES);
        }
        tellPlanner(now);
        addRenewals(batch, now);
        // Plans come before the moves that would change the accounts under them.
        if (!tables.isOnHold()) {
            planner.plan(batch, moment);
        }
        addMembership(batch, now);
        addRequest(batch, now);
        batch.afterCommit.addAll(barriers);
        barriers.clear();
        boolean due = !batch.moves.isEmpty() || !batch.afterCommit.isEmpty() || now >= idleEntryDueNanos;
        inFlight = due ? batch : null;
        sessions.flush(planner.standingLeasesSettled(), now);
        if (!due) {
            return null;
        }
        idleEntryDueNanos = now + IDLE_ENTRY_NANOS;
        return new Entry(epoch, now, moment.calendarNanos(), List.copyOf(batch.moves));
    }

    /** Call it right after the entry in flight has been applied to the ledger. */
    public void applied(List<Outcome> outcomes, long nowNanos) {
        Batch batch = Objects.requireNonNull(inFlight, "no entry is in flight");
        Request request = requestInFlight;
        inFlight = null;
        requestInFlight = null;
        long now = ledgerTime(nowNanos);
        boolean membersChanged = false;
        for (int i = 0; i < outcomes.size(); i++) {
            Move move = batch.moves.get(i);
            Outcome outcome = outcomes.get(i);
            membersChanged |= move instanceof Move.Join || move instanceof Move.Leave || move instanceof Move.Expire;
            if (move instanceof Move.Join join
                    && outcome instanceof Outcome.Refused refused
                    && refused.cause() == Outcome.Cause.FULL) {
                sessions.dismiss(join.nonce(), refused.detail());
            } else if (outcome instanceof Outcome.PoliciesApplied applied) {
                applied.results().stream()
                        .filter(result -> result.change().makesVersion())
                        .forEach(result -> planner.policyChanged(result.policyId(), now));
            }
        }
        batch.afterCommit.forEach(Runnable::run);
        sessions.reconcile(now);
        if (membersChanged || request != null) {
            shadows.prune();
        }
        holdersChanged |= membersChanged;
        tellPlanner(now);
        sessions.flush(planner.standingLeasesSettled(), now);
        if (request != null) {
            request.done().accept(outcomes.get(requestIndex));
        }
    }

    /** How long {@link #propose} has nothing to do, unless there is input first. */
    public long nanosUntilDue(long nowNanos) {
        long nextLook = tables.isOnHold() ? Long.MAX_VALUE : planner.nextLookNanos();
        long due = Math.min(Math.min(idleEntryDueNanos, expiryCheckDueNanos), nextLook);
        return inFlight != null ? Long.MAX_VALUE : Math.max(0, due - ledgerTime(nowNanos));
    }

    /**
     * Asks the holders what the key has spent of a quota. Returns false if there is none to ask. Otherwise it runs {@code
     * done}, which must not call back, if and when all have answered.
     */
    public boolean inquire(String policyId, long key, Runnable done, long nowNanos) {
        return inquiries.ask(policyId, key, done, ledgerTime(nowNanos));
    }

    /** As {@link Inspector#show}, with what the holders have reported of their quotas. */
    public LedgerView show(@Nullable String policyId, OptionalLong key, int maxAccounts) {
        return Inspector.show(
                ledger,
                policyId,
                key,
                maxAccounts,
                (account, lease) -> account.isTemplate() && key.isPresent()
                        ? inquiries.spent(account.policyId(), key.getAsLong(), lease.holderId(), tables.nowNanos)
                        : planner.reportedSpent(account, lease));
    }

    /** What that version of a shadow policy would have done, as the present holders have counted it. */
    public ShadowTally shadowTally(String policyId, long version) {
        return shadows.total(policyId, version);
    }

    public List<AgentView> agents(long nowNanos) {
        long now = ledgerTime(nowNanos);
        return tables.holders.values().stream()
                .map(holder -> new AgentView(
                        holder.id,
                        holder.region,
                        holder.name,
                        sessions.isReachable(holder, now),
                        now - holder.renewedAtNanos,
                        holder.reserves.size()
                                + holder.leaseCounts.values().stream()
                                        .mapToLong(Integer::longValue)
                                        .sum()))
                .toList();
    }

    /** It costs a step for each policy, so agents that all come back at once share one. */
    private void tellPlanner(long now) {
        if (holdersChanged) {
            holdersChanged = false;
            planner.holdersChanged(now);
        }
    }

    private long ledgerTime(long nowNanos) {
        return nowNanos + ledgerMinusLocalNanos;
    }

    private void greet(Link link, AgentMessage.Hello hello, long now) {
        Session session = sessions.open(link, hello, now);
        if (session == null) {
            return;
        }
        if (session.holder != null) {
            holdersChanged = true;
        } else if (joins.size() < tables.caps.holders()) {
            joins.put(hello.nonce(), new Move.Join(hello.nonce(), hello.region(), hello.name(), hello.sentAtNanos()));
        } else {
            sessions.close(link);
        }
    }

    private void take(AgentMessage.Report report, Session session, Holder holder, long now) {
        boolean wasSilent = !session.isReachable(now);
        session.heard(report.appliedSequence(), now);
        Heartbeat heartbeat = report.heartbeat();
        if (heartbeat != null) {
            renewals.put(holder.id, new Move.Renew(holder.id, heartbeat, report.appliedSequence()));
        }
        report.returns().forEach(returned -> planner.returned(holder, returned, now));
        for (Demand demand : report.demands()) {
            planner.sighted(holder, demand, now);
            inquiries.heard(holder, demand, now);
        }
        if (report.leaving()) {
            leavers.put(holder.id, session.link);
            sessions.forget(session.link);
        } else if (wasSilent) {
            holdersChanged = true;
        }
    }

    private void addRenewals(Batch batch, long now) {
        List<Holder> lapsed = new ArrayList<>();
        for (Move.Renew renew : renewals.values()) {
            batch.add(renew, HOLDER_MOVE_BYTES);
            Holder holder = tables.holders.get(renew.holderId());
            if (holder != null && now - holder.renewedAtNanos >= planner.shortestLeaseNanos()) {
                lapsed.add(holder);
            }
        }
        renewals.clear();
        if (!lapsed.isEmpty()) {
            // Only once the renewal has committed can such a holder be granted anything again.
            batch.afterCommit.add(() -> {
                if (lapsed.stream().anyMatch(holder -> holder.renewedAtNanos == now)) {
                    holdersChanged = true;
                }
            });
        }
    }

    private void addMembership(Batch batch, long now) {
        for (Iterator<Move.Join> next = joins.values().iterator(); next.hasNext() && !batch.isFull(); next.remove()) {
            Move.Join join = next.next();
            batch.add(join, HOLDER_MOVE_BYTES + Sizes.of(join.region()) + Sizes.of(join.name()));
        }
        // A holder's last returns carry tokens, which leaving first would forfeit.
        leavers.entrySet().removeIf(leaver -> {
            if (planner.hasReturnsFrom(leaver.getKey())) {
                return false;
            }
            batch.add(new Move.Leave(leaver.getKey()), HOLDER_MOVE_BYTES);
            batch.afterCommit.add(leaver.getValue()::close);
            return true;
        });
        if (now >= expiryCheckDueNanos) {
            expiryCheckDueNanos = now + IDLE_ENTRY_NANOS;
            for (Holder holder : tables.holders.values()) {
                long soonest = holder.renewedAtNanos + planner.shortestLeaseNanos();
                expiryCheckDueNanos = Math.min(expiryCheckDueNanos, soonest > now ? soonest : now + EXPIRY_CHECK_NANOS);
                if (soonest <= now && ledger.holderRules.isDue(holder, now)) {
                    batch.add(new Move.Expire(holder.id), HOLDER_MOVE_BYTES);
                }
            }
        }
    }

    private void addRequest(Batch batch, long now) {
        while (requestInFlight == null && !requests.isEmpty()) {
            Request request = requests.remove();
            request.drafter().get().ifPresent(move -> {
                requestInFlight = request;
                requestIndex = batch.moves.size();
                addChange(move, batch, now);
            });
        }
        // After the request, which was judged against the policies as they are now.
        if (ledger.control.isDue(wallClockMillis)) {
            addChange(new Move.RunSchedule(wallClockMillis), batch, now);
        }
    }

    private void addChange(Move move, Batch batch, long now) {
        batch.add(move, 0);
        if (!tables.isOnHold()) {
            ledger.control.policiesOf(move).forEach(policy -> planner.leaseOutIfNew(policy, batch, now));
        }
    }
}
