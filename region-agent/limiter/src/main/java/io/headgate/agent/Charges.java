package io.headgate.agent;

import java.util.Arrays;

/** The policies that apply to the request being decided, in lock order. Each thread reuses its own. */
final class Charges {
    final Subject subject = new Subject();

    /** For callers who want only a yes or no. */
    final Decision unread = new Decision();

    private Charge[] charges = {};
    private int count;

    int count() {
        return count;
    }

    Charge get(int index) {
        return charges[index];
    }

    void clear() {
        count = 0;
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
        for (int at = count++; at > 0 && charges[at - 1].allowance.lockOrder > rule.allowance.lockOrder; at--) {
            swap(at - 1, at);
        }
    }

    /** A policy that is itself replaced still replaces those that it names. */
    void dropReplaced() {
        for (int i = 0; i < count; i++) {
            charges[i].replaced = false;
            for (int other = 0; other < count; other++) {
                charges[i].replaced |= charges[other].rule.replaces.contains(charges[i].allowance.policyId);
            }
        }
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (!charges[i].replaced) {
                swap(kept++, i);
            }
        }
        count = kept;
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

    private void swap(int a, int b) {
        Charge moved = charges[a];
        charges[a] = charges[b];
        charges[b] = moved;
    }
}
