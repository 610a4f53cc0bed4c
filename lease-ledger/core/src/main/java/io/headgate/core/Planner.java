package io.headgate.core;

import io.headgate.core.allocator.Claim;
import io.headgate.core.allocator.DemandAllocator;
import io.headgate.core.allocator.IdleAllocator;
import io.headgate.core.allocator.Plan;
import io.headgate.core.allocator.QuotaAllocator;
import io.headgate.core.allocator.StandingAllocator;
import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/**
 * Stands between the ledger and the allocator: it knows which accounts need a look, drafts each as it will be when
 * the next entry applies, and turns the allocator's answer into moves and advice. Times are ledger time.
 */
final class Planner {
    private static final int MAX_PLANS_PER_ENTRY = 2_000;
    private static final Comparator<Watch> SOONEST_FIRST =
            Comparator.<Watch>comparingLong(watch -> watch.dueAtNanos).thenComparingLong(watch -> watch.order);
    private static final long OUTLOOK_VALID_NANOS = 5_000_000_000L;

    /** Long enough for the requests that waited for an outlook to be decided by it. */
    private static final long LEAST_OUTLOOK_VALID_NANOS = 20_000_000;

    /** While a restored ledger grants nothing, requests need not wait to learn it. */
    private static final long HOLD_OUTLOOK_NANOS = 1_500_000_000;

    /** A new leader leaves accounts alone for this long, unless asked, while their holders find it. */
    private static final long FIRST_LOOK_NANOS = 5_000_000_000L;

    private final Tables tables;
    private final Sessions sessions;
    private final Map<AccountId, Watch> watches = new HashMap<>();
    private final NavigableSet<Watch> keysDue = new TreeSet<>(SOONEST_FIRST);

    /** Apart, so that no request waits behind the templates of a hundred thousand policies. */
    private final NavigableSet<Watch> standingDue = new TreeSet<>(SOONEST_FIRST);

    private final Set<Watch> inDemand = new LinkedHashSet<>();
    private final Set<Watch> unsettledTemplates = new HashSet<>();
    private final Map<Long, Integer> pendingReturnCounts = new HashMap<>();
    private long watchesMade;
    private long shortestLeaseNanos = HolderRules.FORGET_AFTER_NANOS;

    Planner(Tables tables, Sessions sessions) {
        this.tables = tables;
        this.sessions = sessions;
        tables.books.values().forEach(book -> review(book, tables.nowNanos + FIRST_LOOK_NANOS, tables.nowNanos));
    }

    /** No policy seen in this term has shorter leases. */
    long shortestLeaseNanos() {
        return shortestLeaseNanos;
    }

    long nextLookNanos() {
        return Math.min(firstDueNanos(keysDue), firstDueNanos(standingDue));
    }

    boolean standingLeasesSettled() {
        return unsettledTemplates.isEmpty();
    }

    boolean hasReturnsFrom(long holderId) {
        return pendingReturnCounts.containsKey(holderId);
    }

    OptionalLong reportedSpent(AccountId account, Lease lease) {
        Watch watch = watches.get(account);
        return watch == null || !watch.heardWithin(lease.holderId(), Long.MAX_VALUE, tables.nowNanos)
                ? OptionalLong.empty()
                : OptionalLong.of(watch.claim(lease.holderId(), lease, tables.nowNanos)
                        .held()
                        .emptyBurst());
    }

    void policyChanged(String policyId, long now) {
        Book book = tables.book(policyId);
        review(book, now + Watch.RECALL_OVERDUE_NANOS, now);
        lookAtStanding(book, now);
    }

    void holdersChanged(long now) {
        tables.books.values().forEach(book -> lookAtStanding(book, now));
        inDemand.forEach(watch -> lookSoon(watch, now));
    }

    void returned(Holder holder, LeaseReturn report, long now) {
        Account account = tables.account(report.account());
        Lease lease = account == null ? null : account.leaseOf(holder.id);
        if (lease == null
                || lease.id() != report.leaseId()
                || report.totals().serial() <= lease.returned().serial()) {
            return;
        }
        Watch watch = watch(report.account(), now);
        LeaseReturn pending = watch.returns.get(holder.id);
        if (pending == null) {
            pendingReturnCounts.merge(holder.id, 1, Integer::sum);
        }
        if (pending == null
                || pending.leaseId() != report.leaseId()
                || pending.totals().serial() < report.totals().serial()) {
            watch.returns.put(holder.id, report);
        }
        watch.answered(holder.id);
        lookSoon(watch, now);
    }

    void sighted(Holder holder, Demand demand, long now) {
        Book book = tables.books.get(demand.account().policyId());
        if (book == null
                || book.templateOf(demand.account()) == null
                || !demand.account().isOpenTo(holder.region)) {
            return;
        }
        if (tables.isOnHold()) {
            advise(holder.id, session -> session.advise(nothingSpare(demand.account(), HOLD_OUTLOOK_NANOS)));
        }
        boolean hasRoom =
                tables.hasRoomForAccount(book) && watches.size() < tables.caps.accounts() + tables.caps.policies();
        if (hasRoom || book.accounts.containsKey(demand.account())) {
            Watch watch = watch(demand.account(), now);
            watch.sighted(holder.id, demand, now);
            lookSoon(watch, now);
        } else {
            // Past the cap a key stays on its slice: say so, or its requests would wait in vain.
            advise(holder.id, session -> session.advise(nothingSpare(demand.account(), OUTLOOK_VALID_NANOS)));
        }
    }

    /** Grants a new policy's standing leases in the entry that creates it, so that it is never in force without them. */
    void leaseOutIfNew(Policy policy, Batch batch, long now) {
        if (!tables.books.containsKey(policy.id()) && !batch.isFull()) {
            Map<AccountId, List<Claim>> claims = new LinkedHashMap<>();
            for (Holder holder : tables.holders.values()) {
                if (sessions.isReachable(holder, now)) {
                    for (AccountId id : Book.standingIds(policy, holder.region)) {
                        claims.computeIfAbsent(id, unused -> new ArrayList<>()).add(Claim.idle(holder.id, Share.NONE));
                    }
                }
            }
            claims.forEach((id, sharers) -> {
                Limit limit = policy.limitOf(id);

                addGrants(
                        id,
                        StandingAllocator.plan(policy, id, limit, limit.full(), sharers, sharers.size(), List.of()),
                        batch);
            });
        }
    }

    void plan(Batch batch, Moment moment) {
        long now = moment.ledgerNanos();
        // Room is left for some templates, which come last since forks are drafted from them as they are now.
        for (int plans = 0;
                plans < MAX_PLANS_PER_ENTRY && !batch.isNearlyFull() && firstDueNanos(keysDue) <= now;
                plans++) {
            planAccount(takeFirst(keysDue), batch, moment);
        }
        for (int plans = 0;
                plans < MAX_PLANS_PER_ENTRY && !batch.isFull() && firstDueNanos(standingDue) <= now;
                plans++) {
            planTemplate(takeFirst(standingDue), batch, moment);
        }
    }

    private static Outlook nothingSpare(AccountId account, long validForNanos) {
        return new Outlook(account, Share.NONE, Share.NONE, Comeback.NONE, true, validForNanos);
    }

    private static long firstDueNanos(NavigableSet<Watch> schedule) {
        return schedule.isEmpty() ? Long.MAX_VALUE : schedule.first().dueAtNanos;
    }

    private static Watch takeFirst(NavigableSet<Watch> schedule) {
        Watch watch = Objects.requireNonNull(schedule.pollFirst());
        watch.dueAtNanos = Long.MAX_VALUE;
        return watch;
    }

    private void planTemplate(Watch watch, Batch batch, Moment moment) {
        long now = moment.ledgerNanos();
        Book book = tables.books.get(watch.id.policyId());
        Account account = tables.account(watch.id);
        if (book == null || account == null) {
            drop(watch);
            return;
        }
        int movesBefore = batch.moves.size();
        Account draft = draft(watch, book, account, batch, moment);
        List<Claim> claims = new ArrayList<>();
        List<Long> excluded = new ArrayList<>();
        int sharers = 0;
        for (Holder holder : tables.holders.values()) {
            Lease lease = draft.leaseOf(holder.id);
            boolean available = watch.id.isOpenTo(holder.region) && isAvailable(holder, book, now);
            if (!book.policy().rollout().includes(holder.region)) {
                if (available && lease != null) {
                    excluded.add(holder.id);
                }
                continue;
            }
            // A holder that is between leaders keeps its place, or every election would reshuffle all slices.
            sharers += available || lease != null ? 1 : 0;
            if (available) {
                claims.add(watch.claim(holder.id, lease, now));
            }
        }
        Plan plan = StandingAllocator.plan(
                book.policy(), watch.id, draft.limit(), draft.pool(moment), claims, sharers, excluded);
        addGrants(watch.id, plan, batch);
        recall(watch, plan, now);
        if (batch.moves.size() > movesBefore) {
            batch.afterCommit.add(() -> lookAt(watch, now));
        } else if (plan.recalls().isEmpty()) {
            unsettledTemplates.remove(watch);
            long inNanos =
                    Math.min(plan.reviewInNanos(), draft.poolComeback(moment).firstInNanos());
            lookAt(watch, now + Math.max(1, Math.min(inNanos, Long.MAX_VALUE - now)));
        } else {
            lookAt(watch, now + Watch.RECALL_OVERDUE_NANOS);
        }
    }

    private void planAccount(Watch watch, Batch batch, Moment moment) {
        long now = moment.ledgerNanos();
        Book book = tables.books.get(watch.id.policyId());
        Account account = tables.account(watch.id);
        Account source = account != null || book == null || book.row.deleted() ? account : book.templateOf(watch.id);
        if (book == null || source == null) {
            drop(watch);
            return;
        }
        int movesBefore = batch.moves.size();
        Account draft = draft(watch, book, source, batch, moment);
        List<Claim> claims = claims(watch, book, draft, now);
        boolean wanted = !book.row.deleted() && claims.stream().anyMatch(Claim::isActive);
        if (account == null) {
            if (!wanted) {
                // Only checks have asked.
                sendOutlooks(watch, allocate(book, draft, claims, false, 0, moment), now);
                drop(watch);
                return;
            }
            batch.add(new Move.Fork(watch.id, watch.label), Sizes.of(watch.id) + Sizes.of(watch.label));
        }
        long idleNanos = watch.idleNanos(claims, now);
        Plan plan = allocate(book, draft, claims, wanted, idleNanos, moment);
        addGrants(watch.id, plan, batch);
        plan.grants().forEach(watch::granted);
        long nextLookNanos = plan.reviewInNanos();
        if (!wanted
                && idleNanos >= IdleAllocator.GRACE_NANOS
                && draft.isWholeAndFull(moment)
                && book.standingLeasesFitTheLimit(watch.id)) {
            batch.add(new Move.Close(watch.id), Sizes.of(watch.id));
            nextLookNanos = 0;
        } else if (draft.leases().stream().anyMatch(lease -> !isAnswering(lease.holderId(), watch, book, now))) {
            nextLookNanos = Math.min(nextLookNanos, IdleAllocator.GRACE_NANOS);
        }
        // Recalls need not wait for the commit, unless they name an account that the holders do not have yet.
        boolean recalled = account != null && recall(watch, plan, now);
        boolean moved = batch.moves.size() > movesBefore;
        if (moved || recalled) {
            watch.bookRound(now);
        }
        if (moved) {
            batch.afterCommit.add(() -> {
                if (account == null) {
                    recall(watch, plan, now);
                }
                sendOutlooks(watch, plan, now);
            });
        } else {
            sendOutlooks(watch, plan, now);
        }
        if (wanted) {
            inDemand.add(watch);
        } else {
            inDemand.remove(watch);
        }
        lookAt(watch, now + Math.max(1, nextLookNanos));
    }

    private static Plan allocate(
            Book book, Account draft, List<Claim> claims, boolean wanted, long idleNanos, Moment now) {
        Share pool = draft.pool(now);
        if (book.isQuota() && draft.limit().burst() > 0) {
            return QuotaAllocator.plan(book.policy(), pool, draft.poolComeback(now), claims, idleNanos);
        }
        return wanted ? DemandAllocator.plan(draft.limit(), pool, claims) : IdleAllocator.plan(pool, claims, idleNanos);
    }

    /** Puts the pending returns in the batch, and gives a copy of the account with them applied. */
    private Account draft(Watch watch, Book book, Account source, Batch batch, Moment now) {
        Account draft = source.copy(watch.id, "", LongUnaryOperator.identity());
        watch.returns.forEach((holderId, report) -> {
            if (draft.takeBack(holderId, report, book.row.loweredVersion(), now) instanceof Outcome.Applied) {
                batch.add(new Move.Return(holderId, report), Sizes.of(watch.id));
            }
        });
        clearReturns(watch);
        return draft;
    }

    private List<Claim> claims(Watch watch, Book book, Account draft, long now) {
        Set<Long> holderIds = new TreeSet<>(watch.reporters(tables.holders::containsKey));
        draft.leases().forEach(lease -> holderIds.add(lease.holderId()));
        List<Claim> claims = new ArrayList<>();
        for (long id : holderIds) {
            if (isAnswering(id, watch, book, now)) {
                claims.add(watch.claim(id, draft.leaseOf(id), now));
            }
        }
        return claims;
    }

    private boolean isAnswering(long holderId, Watch watch, Book book, long now) {
        return isAvailable(tables.holder(holderId), book, now) && !watch.isIgnoringRecall(holderId, now);
    }

    private boolean isAvailable(Holder holder, Book book, long now) {
        return !holder.severed && book.expiryNanos(holder) > now && sessions.isReachable(holder, now);
    }

    private static void addGrants(AccountId id, Plan plan, Batch batch) {
        plan.grants().forEach((holderId, share) -> batch.add(new Move.Grant(id, holderId, share), Sizes.of(id)));
    }

    private boolean recall(Watch watch, Plan plan, long now) {
        boolean any = false;
        for (Map.Entry<Long, Share> recall : plan.recalls().entrySet()) {
            if (watch.tryRecall(recall.getKey(), now)) {
                advise(recall.getKey(), session -> session.advise(new Recall(watch.id, recall.getValue())));
                any = true;
            }
        }
        return any;
    }

    private void sendOutlooks(Watch watch, Plan plan, long now) {
        plan.prospects().forEach((holderId, prospect) -> {
            if (watch.heardWithin(holderId, OUTLOOK_VALID_NANOS, now)) {
                long validForNanos =
                        Math.max(LEAST_OUTLOOK_VALID_NANOS, Math.min(OUTLOOK_VALID_NANOS, prospect.newsInNanos()));
                Outlook outlook = new Outlook(
                        watch.id,
                        prospect.spare(),
                        prospect.elsewhere(),
                        prospect.comeback(),
                        watch.hasWaiters(holderId),
                        validForNanos);
                advise(holderId, session -> session.advise(outlook));
            }
        });
    }

    private void advise(long holderId, Consumer<Session> advice) {
        Holder holder = tables.holders.get(holderId);
        Session session = holder == null ? null : sessions.of(holder);
        if (session != null) {
            advice.accept(session);
        }
    }

    private void review(Book book, long atNanos, long now) {
        shortestLeaseNanos =
                Math.min(shortestLeaseNanos, book.policy().leaseDuration().toNanos());
        book.accounts.values().forEach(account -> lookAt(watch(account.id, now), atNanos));
    }

    private Watch watch(AccountId id, long now) {
        return watches.computeIfAbsent(id, unused -> new Watch(id, watchesMade++, now));
    }

    private void lookAtStanding(Book book, long now) {
        book.standing.keySet().forEach(id -> lookSoon(watch(id, now), now));
    }

    private void lookSoon(Watch watch, long now) {
        if (!watch.id.isKey()) {
            unsettledTemplates.add(watch);
        }
        lookAt(watch, watch.nextRoundNanos(now));
    }

    private void lookAt(Watch watch, long atNanos) {
        if (atNanos < watch.dueAtNanos) {
            NavigableSet<Watch> schedule = watch.id.isKey() ? keysDue : standingDue;
            schedule.remove(watch);
            watch.dueAtNanos = atNanos;
            schedule.add(watch);
        }
    }

    private void clearReturns(Watch watch) {
        watch.returns.keySet().forEach(id -> pendingReturnCounts.merge(id, -1, (a, b) -> a + b == 0 ? null : a + b));
        watch.returns.clear();
    }

    private void drop(Watch watch) {
        clearReturns(watch);
        watches.remove(watch.id);
        inDemand.remove(watch);
        unsettledTemplates.remove(watch);
    }
}
