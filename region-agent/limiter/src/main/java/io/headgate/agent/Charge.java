package io.headgate.agent;

import io.headgate.model.policy.Action;

/** One policy's part in the decision being made. */
final class Charge extends Purse {
    /** What an admission needs of a charge. */
    enum Need {
        /** That it fits. */
        ALL,
        /** That it fits, or else that another of this kind does. */
        ONE_OF,
        /** Nothing: it is only a refund. */
        NONE
    }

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
    Explanation.Verdict verdict = Explanation.Verdict.CHARGED;
    Standing standing = Standing.FITS;

    /** In micros. */
    long cost;

    long chargedAtNanos;

    Need need = Need.ALL;

    /** In micros, to give back before anything is checked. */
    long refund;

    /** Whether another charge is in the same shard, where a change to either may move the other's entry. */
    boolean sharesShard;

    /** Only for a request with descriptors: {@link #remaining} and {@link #resetNanos} at the end of the decision. */
    long reportedRemaining;

    long reportedResetNanos;

    Charge(Rule rule, long key) {
        super(rule.allowance, key);
        this.rule = rule;
    }

    void aim(Rule newRule, long newKey, long costMicros) {
        if (rule != newRule) {
            rule = newRule;
            allowance = newRule.allowance;
        }
        key = newKey;
        shard = allowance.shardOf(newKey);
        cost = costMicros;
        refund = 0;
        sharesShard = false;
        if (need != Need.ALL) {
            need = Need.ALL;
        }
    }

    boolean isLockedAfter(Charge other) {
        return allowance.lockOrder != other.allowance.lockOrder
                ? allowance.lockOrder > other.allowance.lockOrder
                : allowance.shardIndexOf(key) > allowance.shardIndexOf(other.key);
    }

    /** Reads the key again if another charge may have moved it. */
    void refresh(long nowNanos) {
        if (sharesShard) {
            locate();
            read(nowNanos);
        }
    }

    boolean fits(long nowNanos) {
        if (sharesShard) {
            locate();
        }
        boolean valid = read(nowNanos);
        // A shadow's waiters have had their answers, so a later request must not be counted ahead of them.
        long ahead = rule.action == Action.SHADOW ? waitingMicros() : 0;
        // A check passes on an empty balance, but not on one that is in debt.
        return valid && (tokens - ahead >= cost || (cost == 0 && !isInDebt()));
    }

    /**
     * Whether this is a check of a window that is known to have nothing left, and whose costs are charged afterwards. Such a
     * window keeps no debt, so Envoy's checks would otherwise pass until it ends.
     */
    boolean checksSpentWindow(long nowNanos) {
        KeyDemand demand = demand();
        return cost == 0
                && need != Need.NONE
                && shard.spending != null
                && allowance.policy.chargesRefused()
                && (holdsWholeLimit() || (demand != null && demand.hasOutlook(nowNanos)))
                && knownTokens(false, nowNanos) == 0;
    }

    /** Stores that are skipped cost no garbage-collector barrier. */
    void admitted(long nowNanos) {
        if (verdict != Explanation.Verdict.CHARGED) {
            verdict = Explanation.Verdict.CHARGED;
        }
        if (standing != Standing.FITS) {
            standing = Standing.FITS;
        }
        chargedAtNanos = nowNanos;
    }

    /** Whole tokens. */
    long remaining(long nowNanos) {
        return standing == Standing.LAPSED ? 0 : knownTokens(standing == Standing.FITS && cost > 0, nowNanos);
    }

    /** How long until a window's usage is back to none, as far as this holder knows; -1 for another algorithm. */
    long resetNanos(long nowNanos) {
        if (shard.spending == null || allowance.holds) {
            return Decision.UNKNOWN;
        }
        KeyDemand demand = demand();
        long here = shard.spending.comeback(key, nowNanos).lastInNanos();
        return demand == null || shard.spending instanceof WindowSpending
                ? here
                : Math.max(here, demand.comebackElsewhere(nowNanos).lastInNanos());
    }

    long waitingMicros() {
        KeyDemand demand = demand();
        return demand == null ? 0 : demand.waitingMicros;
    }

    boolean isInDebt() {
        KeyDemand demand = demand();
        return demand != null && demand.debtMicros > 0;
    }
}
