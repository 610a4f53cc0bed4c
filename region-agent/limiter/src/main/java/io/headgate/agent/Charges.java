package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The policies that fit the request being decided. Those to be charged come first, in lock order. Each thread reuses
 * its own.
 */
final class Charges {
    final Subject subject;
    final int stripe;

    /** For callers who want only a yes or no. */
    final Decision unread = new Decision();

    /** Whether every policy that fits is an enforced limit that replaces none. */
    boolean plain = true;

    long decidedAtNanos;

    /** In a set from {@link #only}, what became of the request. */
    boolean admittedByEnforced;

    private Charge[] charges = {};
    private int count;
    private int matched;
    private @Nullable Charges forShadows;

    Charges(Subject subject, int stripe) {
        this.subject = subject;
        this.stripe = stripe;
    }

    /** How many are to be charged. */
    int count() {
        return count;
    }

    /** How many fit the request, charged or not. */
    int matched() {
        return matched;
    }

    Charge get(int index) {
        return charges[index];
    }

    void clear() {
        count = 0;
        matched = 0;
        plain = true;
    }

    void add(Rule rule, long key) {
        if (key == Rule.NO_KEY) {
            return;
        }
        if (count == charges.length) {
            charges = Arrays.copyOf(charges, count + 1);
            charges[count] = new Charge(rule, key);
        }
        charges[count].aim(rule, key);
        plain &= rule.isPlain;
        for (int at = count; at > 0 && charges[at - 1].allowance.lockOrder > rule.allowance.lockOrder; at--) {
            swap(at - 1, at);
        }
        matched = ++count;
    }

    /**
     * Leaves only the enforced limits to be charged, and none if the request is blocked or exempt. Returns the block or
     * the exemption, if there is one. A shadow policy that is to be counted is left with the verdict WOULD_WAIT.
     */
    @Nullable
    Charge sortOut(LongSupplier wallMillis) {
        Charge overriding = null;
        boolean settled = false;
        for (int i = 0; i < matched; i++) {
            Charge charge = charges[i];
            Rule rule = charge.rule;
            charge.tokens = -1;
            charge.verdict = Explanation.Verdict.NOT_CONSULTED;
            if (rule.action == Action.BLOCK
                    && (rule.expiresAtMillis == 0 || wallMillis.getAsLong() < rule.expiresAtMillis)) {
                charge.verdict = Explanation.Verdict.BLOCKED;
                overriding = charge;
                settled = true;
            } else if (isReplaced(charge)) {
                charge.verdict = Explanation.Verdict.REPLACED;
            } else if (rule.action == Action.EXEMPT) {
                charge.verdict = Explanation.Verdict.EXEMPTED;
                overriding = overriding == null ? charge : overriding;
                // One that names the policies that it replaces exempts only from those.
                settled |= rule.replaces.isEmpty();
            }
        }
        count = 0;
        for (int i = 0; i < matched && !settled; i++) {
            if (charges[i].verdict == Explanation.Verdict.NOT_CONSULTED && charges[i].rule.action == Action.SHADOW) {
                charges[i].verdict = Explanation.Verdict.WOULD_WAIT;
            } else if (charges[i].verdict == Explanation.Verdict.NOT_CONSULTED
                    && charges[i].rule.action == Action.ENFORCE) {
                swap(count++, i);
            }
        }
        return count == 0 ? overriding : null;
    }

    /** Another set, for the same request, with just this policy. */
    Charges only(Rule rule, long key, boolean admitted) {
        if (forShadows == null) {
            forShadows = new Charges(subject, stripe);
        }
        forShadows.clear();
        forShadows.add(rule, key);
        forShadows.admittedByEnforced = admitted;
        return forShadows;
    }

    void lock() {
        for (int i = 0; i < count; i++) {
            charges[i].shard.lock();
        }
    }

    void unlock() {
        for (int i = 0; i < count; i++) {
            charges[i].shard.unlock();
        }
    }

    /** A policy that is itself replaced still replaces those that it names. A shadow replaces only other shadows. */
    private boolean isReplaced(Charge charge) {
        for (int i = 0; i < matched; i++) {
            Rule other = charges[i].rule;
            if (other.action != Action.BLOCK
                    && (other.action != Action.SHADOW || charge.rule.action == Action.SHADOW)
                    && other.replaces.contains(charge.allowance.policyId)) {
                return true;
            }
        }
        return false;
    }

    private void swap(int a, int b) {
        Charge moved = charges[a];
        charges[a] = charges[b];
        charges[b] = moved;
    }
}
