package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import io.headgate.model.stream.ShadowTally;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** What one holder has, built from its events. A dismissed agent starts another. Control thread only. */
final class Holdings {
    /** A holder falls back on its reserves this early, so that no request finds neither a lease nor a reserve. */
    private static final long LAPSE_MARGIN_NANOS = 50_000_000;

    final Validity validity;
    final Returns returns = new Returns();

    /** The tokens that may ask for decisions. Any thread may read it. */
    final Set<TokenHash> callers = ConcurrentHashMap.newKeySet();

    private final Map<String, Allowance> allowances = new LinkedHashMap<>();
    private final List<Set<Allowance>> bySweepTurn = Stream.<Set<Allowance>>generate(LinkedHashSet::new)
            .limit(Allowance.MAX_SHARDS)
            .toList();
    private final Map<String, Rule> rules = new LinkedHashMap<>();
    private final Map<String, Rule> shadows = new LinkedHashMap<>();
    private final Set<Allowance> withReserves = new LinkedHashSet<>();

    /** An earlier holder's allowances that need no lease, until the list of policies says which are still in force. */
    private final Map<String, Allowance> inherited = new HashMap<>();

    private final Allowance.Context context;
    private final Agent.Settings settings;
    private final LongSupplier clock;
    private final Reviews reviews;
    private final Consumer<RuleSet> publish;

    /** Limits that have ended, but must serve the old rules until the new ones are out. */
    private final Map<String, Runnable> ending = new LinkedHashMap<>();

    private KeyDigest digest = new KeyDigest(0, 0);
    private long allowancesMade;
    private long accounts;
    private long shortestReserveLeaseNanos = Long.MAX_VALUE;
    private boolean anyOnReserve;
    private boolean complete;
    private boolean rulesChanged;

    Holdings(
            Agent.Settings settings,
            Calendar calendar,
            LongSupplier clock,
            Reviews reviews,
            Consumer<RuleSet> publish) {
        this.publish = publish;
        this.settings = settings;
        this.clock = clock;
        this.reviews = reviews;
        this.validity = new Validity(clock.getAsLong());
        this.context =
                new Allowance.Context(settings.region(), validity, calendar, settings.maxTrackedKeys(), returns::add);
    }

    Collection<Allowance> allowances() {
        return allowances.values();
    }

    long accounts() {
        return accounts;
    }

    void apply(Event event) {
        if (event instanceof Event.Renewed renewed) {
            validity.renewed(renewed.sentAtNanos());
            rulesChanged |= !complete;
            complete = true;
            inherited.clear();
        } else if (event instanceof Event.Granted granted) {
            Allowance allowance = allowance(granted.account().policyId());
            allowance.grant(granted, clock);
            reviews.reportSoon(allowance, granted.account());
        } else if (event instanceof Event.ReturnConfirmed confirmed) {
            HeldLease lease = allowance(confirmed.account().policyId())
                    .leaseOf(confirmed.account().key());
            if (lease != null && lease.id == confirmed.leaseId()) {
                returns.confirmed(lease, confirmed.serial());
            }
        } else if (event instanceof Event.Forked forked) {
            allowance(forked.account().policyId()).fork(forked.account(), forked.leaseId(), clock);
            accounts++;
        } else if (event instanceof Event.Closed closed) {
            allowance(closed.account().policyId()).close(closed.account().key(), clock);
            accounts--;
        } else if (event instanceof Event.Expired expired) {
            allowance(expired.policyId()).expire(clock);
        } else if (event instanceof Event.ReserveExpired expired) {
            allowance(expired.policyId()).expireReserve(clock);
        } else if (event instanceof Event.PoliciesSet set) {
            set.policies().forEach(this::set);
        } else if (event instanceof Event.PolicyDeleted deleted) {
            Allowance allowance = allowance(deleted.policyId());
            PolicyVersion last = new PolicyVersion(allowance.policy, deleted.version());
            ending.put(deleted.policyId(), () -> allowance.revise(last, true, clock));
            withReserves.remove(allowance);
            rules.remove(deleted.policyId());
            shadows.remove(deleted.policyId());
            rulesChanged = true;
        } else if (event instanceof Event.PolicyPurged purged) {
            Allowance allowance = allowance(purged.policyId());
            allowance.retired = true;
            accounts -= allowance.accounts(clock);
            allowances.remove(purged.policyId());
            allowance.sweepTurns().forEach(turn -> bySweepTurn.get(turn).remove(allowance));
        } else if (event instanceof Event.CallersChanged changed) {
            callers.addAll(changed.added());
            changed.revoked().forEach(callers::remove);
        } else if (event instanceof Event.Welcomed welcomed) {
            digest = welcomed.digest();
        }
    }

    void advise(List<Recall> recalls, List<Outlook> outlooks) {
        for (Outlook outlook : outlooks) {
            Allowance allowance = allowances.get(outlook.account().policyId());
            if (allowance != null) {
                reviews.expect(allowance, outlook);
            }
        }
        for (Recall recall : recalls) {
            Allowance allowance = allowances.get(recall.account().policyId());
            if (allowance != null) {
                allowance.recall(recall, clock);
                reviews.reportSoon(allowance, recall.account());
            }
        }
    }

    /** Hands over the rules if they have changed. There are none until the whole list of policies has come. */
    void publishRules() {
        if (complete && rulesChanged) {
            rulesChanged = false;
            publish.accept(new RuleSet(rules.values(), digest));
        }
        ending.values().forEach(Runnable::run);
        ending.clear();
    }

    /** The totals to send now. */
    List<LeaseReturn> takeReturns(long nowNanos) {
        List<HeldLease> due = returns.take(nowNanos);
        return due.isEmpty()
                ? List.of()
                : due.stream()
                        .map(lease -> new LeaseReturn(
                                lease.account, lease.id, allowance(lease.account.policyId()).version, lease.returned))
                        .toList();
    }

    /** What the shadow policies have counted, where that is news. */
    List<ShadowTally> takeTallies(boolean again) {
        List<ShadowTally> tallies = new ArrayList<>();
        shadows.forEach((id, rule) -> {
            ShadowTally tally = Objects.requireNonNull(rule.shadowCounts).take(id, rule.version, again);
            if (tally != null) {
                tallies.add(tally);
            }
        });
        return tallies;
    }

    /** The policies that apply in this region. */
    Collection<Rule> rules() {
        return rules.values();
    }

    void sweep(int turn) {
        bySweepTurn.get(turn).forEach(allowance -> allowance.sweep(turn, clock));
    }

    /** Stops every lease for good. */
    void retire() {
        validity.revoke(clock.getAsLong());
        allowances.values().forEach(allowance -> allowance.retired = true);
    }

    /** The holdings of the same agent as a new holder. A limit for each process keeps its usage. */
    Holdings successor() {
        Holdings next = new Holdings(settings, context.calendar(), clock, reviews, publish);
        next.allowancesMade = allowancesMade;
        next.inherited.putAll(inherited);
        allowances.values().stream()
                .filter(Allowance::isUnleased)
                .forEach(allowance -> next.inherited.put(allowance.policyId, allowance));
        return next;
    }

    /** Moves policies on to their reserves, or off them, and returns the nanos until that is next due. */
    long watchForLapse() {
        if (withReserves.isEmpty()) {
            return Long.MAX_VALUE;
        }
        long now = clock.getAsLong();
        long dueInNanos = validity.leftNanos(shortestReserveLeaseNanos, now) - LAPSE_MARGIN_NANOS;
        if (dueInNanos > 0 && !anyOnReserve) {
            return dueInNanos;
        }
        anyOnReserve = false;
        dueInNanos = Long.MAX_VALUE;
        for (Allowance allowance : withReserves) {
            long leftNanos = validity.leftNanos(allowance.validForNanos, now) - LAPSE_MARGIN_NANOS;
            if (leftNanos > 0) {
                allowance.fallback.onReserve = false;
                dueInNanos = Math.min(dueInNanos, leftNanos);
            } else if (!allowance.fallback.onReserve && validity.leftNanos(allowance.fallback.forNanos, now) > 0) {
                allowance.fallBackOnReserve(clock);
            }
            anyOnReserve |= allowance.fallback.onReserve;
        }
        return dueInNanos;
    }

    private void set(PolicyVersion version) {
        Policy policy = version.policy();
        if (ending.containsKey(policy.id())) {
            publishRules();
        }
        Allowance allowance = allowances.computeIfAbsent(
                policy.id(),
                id -> policy.enforcement() == Enforcement.AGENT
                                && inherited.containsKey(id)
                                && inherited
                                        .get(id)
                                        .policy
                                        .algorithm()
                                        .wireName()
                                        .equals(policy.algorithm().wireName())
                        ? inherited.get(id)
                        : Allowance.of(version, context, allowancesMade++));
        allowance.retired = false;
        allowance.sweepTurns().forEach(turn -> bySweepTurn.get(turn).add(allowance));
        if (policy.action().hasLimit() || allowance.isDeleted()) {
            allowance.revise(version, false, clock);
        } else {
            ending.put(policy.id(), () -> allowance.revise(version, false, clock));
        }
        if (policy.onDisconnect() instanceof OnDisconnect.Emergency) {
            withReserves.add(allowance);
            shortestReserveLeaseNanos = Math.min(shortestReserveLeaseNanos, allowance.validForNanos);
        } else {
            withReserves.remove(allowance);
        }
        rules.remove(policy.id());
        shadows.remove(policy.id());
        if (policy.rollout().includes(settings.region())) {
            Rule rule = new Rule(allowance, version, digest);
            rules.put(policy.id(), rule);
            if (rule.action == Action.SHADOW) {
                shadows.put(policy.id(), rule);
            }
        }
        rulesChanged = true;
    }

    private Allowance allowance(String policyId) {
        if (ending.containsKey(policyId)) {
            publishRules();
        }
        return Objects.requireNonNull(allowances.get(policyId), "an event names an unknown policy");
    }
}
