package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes decisions, on any thread: it finds what applies to a request, has the limits charged, and keeps the record. */
final class Decider {

    final DecisionHistory history;
    final Teller teller;
    final Settlements settlements;

    @SuppressWarnings("ThreadLocalUsage") // One for each agent: a static one would keep closed agents' tables alive.
    private final ThreadLocal<Charges> scratch;

    private final LongSupplier wallMillis;
    private final Asks asks;
    private final LongAdder[] decisions = new LongAdder[Reason.values().length];
    private final LongAdder waited = new LongAdder();
    private final LongAdder shadowDenials = new LongAdder();

    volatile @Nullable RuleSet rules;

    Decider(Teller teller, LongSupplier wallMillis, Asks asks, DecisionHistory history, Settlements settlements) {
        this.settlements = settlements;
        this.wallMillis = wallMillis;
        this.asks = asks;
        this.history = history;
        this.teller = teller;
        this.scratch = ThreadLocal.withInitial(() -> new Charges(new Subject(), history.stripeForNewThread()));
        Arrays.setAll(decisions, reason -> new LongAdder());
    }

    @SuppressWarnings("EnumOrdinal")
    LongAdder count(Reason reason) {
        return decisions[reason.ordinal()];
    }

    long waitedCount() {
        return waited.sum();
    }

    long shadowDenials() {
        return shadowDenials.sum();
    }

    boolean decideNow(Request request, @Nullable Decision into) {
        Charges charges = scratch.get();
        Decision decision = into == null ? charges.unread : into;
        decide(request, charges, decision, 0, null);
        return decision.allowed();
    }

    /** Returns null once the decision is in {@code into}, or else the waiter that the request has become. */
    @Nullable
    Waiter decideOrPark(Request request, Decision into, long maxWaitNanos) {
        return decide(request, scratch.get(), into, maxWaitNanos, null);
    }

    /** Decides a waiter that has been taken out of its queue, or parks it again. */
    void retry(Waiter waiter) {
        Charges charges = scratch.get();
        Waiter.Shadow shadow = waiter.shadow();
        if (shadow != null) {
            charges.subject.read(waiter.request(), shadow.rule().digest);
            Charges alone = charges.only(shadow.rule(), shadow.key(), shadow.costMicros(), shadow.admitted());
            if (!waitsInShadow(alone, waiter)) {
                // Its request has had its answer, so nobody would release the hold.
                settlements.endHolds(alone);
                asks.waiterDone();
            }
            return;
        }
        Decision decision = new Decision();
        if (decide(waiter.request(), charges, decision, 0, waiter) == null) {
            waited.increment();
            asks.waiterDone();
            waiter.future().complete(decision);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private @Nullable Waiter decide(
            Request request, Charges charges, Decision into, long maxWaitNanos, @Nullable Waiter retrying) {
        RuleSet current = rules;
        if (current == null) {
            into.set(Reason.NOT_READY, null, Decision.UNKNOWN, Decision.UNKNOWN);
            into.setStatuses(Collections.nCopies(request.descriptors().size(), Descriptor.Status.REFUSED));
            count(Reason.NOT_READY).increment();
            return null;
        }
        current.match(request, charges);
        Charge overriding = charges.plain ? null : charges.sortOut(wallMillis);
        Waiter waiter = teller.charge(charges, into, maxWaitNanos, retrying);
        if (waiter != null) {
            return waiter;
        }
        if (!into.allowed() && rules != current && !charges.refusalChangesABalance()) {
            // The policy that refused may be gone, and others may apply in its place.
            return decide(request, charges, into, maxWaitNanos, retrying);
        }
        if (!charges.plain) {
            override(overriding, into);
            countShadows(charges, into);
            if (charges.call != null) {
                into.setStatuses(charges.call.statuses(into.allowed(), wallMillis));
            }
        }
        if (retrying != null) {
            into.markWaited();
        }
        if (into != charges.unread) {
            into.id = history.record(charges, into, request);
        }
        if (settlements.anyPolicyHolds) {
            settlements.hold(charges, into);
        }
        count(into.reason()).increment();
        return null;
    }

    /** See {@link Allowance#limitId}: one for each limit that would be charged, or none if a refusal is charged too. */
    long[] limitIds(Request request) {
        RuleSet current = rules;
        Charges charges = scratch.get();
        charges.clear();
        if (current != null) {
            current.match(request, charges);
            charges.sortOut(wallMillis);
        }
        // Each try of a queued request would add to the debt.
        long[] ids = new long[charges.refusalChangesABalance() ? 0 : charges.count()];
        Arrays.setAll(ids, i -> charges.get(i).allowance.limitId(charges.get(i).key));
        return ids;
    }

    /** A block holds however old the policies are, but an exemption does not. */
    private static void override(@Nullable Charge overriding, Decision into) {
        if (overriding != null && overriding.rule.action == Action.BLOCK) {
            into.set(Reason.BLOCKED, overriding.allowance.policyId, Decision.UNKNOWN, Decision.UNKNOWN);
        } else if (overriding != null && into.allowed()) {
            into.set(Reason.EXEMPT, overriding.allowance.policyId, Decision.UNKNOWN, 0);
        }
    }

    /** Each shadow policy is tried as if it were the only policy. */
    private void countShadows(Charges charges, Decision into) {
        for (int i = charges.count(); i < charges.matched(); i++) {
            Charge charge = charges.get(i);
            if (charge.verdict == Explanation.Verdict.WOULD_WAIT) {
                Charges alone = charges.only(charge.rule, charge.key, charge.cost, into.allowed());
                alone.get(0).refund = charge.refund;
                if (!waitsInShadow(alone, null)) {
                    charge.verdict = alone.get(0).verdict;
                    charge.tokens = alone.get(0).tokens;
                    charge.reportedRemaining = alone.get(0).reportedRemaining;
                    charge.reportedResetNanos = alone.get(0).reportedResetNanos;
                    charge.chargedAtNanos = alone.get(0).chargedAtNanos;
                    if (!alone.unread.allowed()) {
                        into.markShadowDenial(charge.allowance.policyId);
                    }
                }
            }
        }
    }

    /** Counts what the policy would have done, or returns true if that will be known only once a lease has come. */
    private boolean waitsInShadow(Charges alone, @Nullable Waiter retrying) {
        if (teller.charge(alone, alone.unread, Long.MAX_VALUE, retrying) != null) {
            return true;
        }
        Charge charge = alone.get(0);
        ShadowCounts counts = Objects.requireNonNull(charge.rule.shadowCounts);
        if (alone.unread.allowed()) {
            counts.wouldAdmit(alone.admittedByEnforced);
        } else {
            counts.wouldDeny(alone.admittedByEnforced, charge, alone.subject);
            shadowDenials.increment();
        }
        return false;
    }
}
