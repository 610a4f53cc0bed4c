package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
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

    /** Set if the request has descriptors, except in a set from {@link #only}. */
    @Nullable
    DescriptorCall call;

    /** Whether the request has descriptors, so that charges may have refunds, and must each be reported. */
    boolean forDescriptors;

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
        forDescriptors = false;
        if (call != null) {
            call = null;
        }
    }

    DescriptorCall startCall(List<Descriptor> descriptors) {
        plain = false;
        forDescriptors = true;
        call = new DescriptorCall(descriptors, this);
        return call;
    }

    @Nullable
    Charge find(Rule rule, long key) {
        for (int i = 0; i < matched; i++) {
            if (charges[i].rule == rule && charges[i].key == key) {
                return charges[i];
            }
        }
        return null;
    }

    /** Whether it holds for one of those that are to be charged. */
    boolean any(Predicate<Charge> test) {
        for (int i = 0; i < count; i++) {
            if (test.test(charges[i])) {
                return true;
            }
        }
        return false;
    }

    /** Such a request must not be decided twice. */
    boolean refusalChangesABalance() {
        return any(charge -> charge.refund > 0 || charge.allowance.policy.chargesRefused());
    }

    void add(Rule rule, long key) {
        if (key != Rule.NO_KEY && call != null) {
            call.addForAttributes(rule, key);
        } else if (key != Rule.NO_KEY) {
            put(rule, key, subject.request.costMicros());
        }
    }

    Charge put(Rule rule, long key, long costMicros) {
        if (count == charges.length) {
            charges = Arrays.copyOf(charges, count + 1);
            charges[count] = new Charge(rule, key);
        }
        Charge charge = charges[count];
        charge.aim(rule, key, costMicros);
        plain &= rule.isPlain;
        for (int at = count; at > 0 && charges[at - 1].isLockedAfter(charge); at--) {
            swap(at - 1, at);
        }
        matched = ++count;
        return charge;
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
                settled |= rule.replaces.isEmpty() && call == null;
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
    Charges only(Rule rule, long key, long costMicros, boolean admitted) {
        if (forShadows == null) {
            forShadows = new Charges(subject, stripe);
        }
        forShadows.clear();
        forShadows.put(rule, key, costMicros);
        forShadows.forDescriptors = !subject.request.descriptors().isEmpty();
        forShadows.admittedByEnforced = admitted;
        return forShadows;
    }

    void lock() {
        for (int i = 0; i < count; i++) {
            if (isInShardOfPrevious(i)) {
                charges[i - 1].sharesShard = true;
                charges[i].sharesShard = true;
            } else {
                charges[i].shard.lock();
            }
        }
    }

    void unlock() {
        for (int i = 0; i < count; i++) {
            if (!isInShardOfPrevious(i)) {
                charges[i].shard.unlock();
            }
        }
    }

    /** Only descriptors can put two keys under one policy. */
    private boolean isInShardOfPrevious(int index) {
        return forDescriptors && index > 0 && charges[index - 1].shard == charges[index].shard;
    }

    /** A policy that is itself replaced still replaces those that it names. A shadow replaces only other shadows. */
    private boolean isReplaced(Charge charge) {
        if (call != null) {
            return call.isCovered(charge, other -> replaces(other, charge) || exempts(other, charge));
        }
        for (int i = 0; i < matched; i++) {
            if (replaces(charges[i], charge)) {
                return true;
            }
        }
        return false;
    }

    private static boolean replaces(Charge other, Charge charge) {
        Rule rule = other.rule;
        return rule.action != Action.BLOCK
                && (rule.action != Action.SHADOW || charge.rule.action == Action.SHADOW)
                && rule.replaces.contains(charge.allowance.policyId);
    }

    private boolean exempts(Charge other, Charge charge) {
        return other.rule.action == Action.EXEMPT
                && other.rule.replaces.isEmpty()
                && charge.rule.action.hasLimit()
                && !isReplaced(other);
    }

    private void swap(int a, int b) {
        Charge moved = charges[a];
        charges[a] = charges[b];
        charges[b] = moved;
    }
}
