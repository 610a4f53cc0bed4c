package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.netty.util.collection.LongObjectHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * All policies, compiled. A rule that needs an exact value is found by that value's digest, so overrides for single
 * keys cost a decision one look-up however many there are. Immutable.
 */
final class RuleSet {
    private record Index(Subject.Attribute attribute, LongObjectHashMap<List<Rule>> byDigest) {}

    private final KeyDigest digest;
    private final Rule[] unindexed;
    private final Index[] indexes;

    RuleSet(Collection<Rule> rules, KeyDigest digest) {
        List<Rule> rest = new ArrayList<>();
        Map<Subject.Attribute, Index> byAttribute = new LinkedHashMap<>();
        for (Rule rule : rules) {
            if (rule.node != null) {
                continue;
            }
            Condition anchor = rule.anchor;
            if (anchor == null) {
                rest.add(rule);
                continue;
            }
            Index index = byAttribute.computeIfAbsent(
                    anchor.attribute, attribute -> new Index(attribute, new LongObjectHashMap<>()));
            for (long value : anchor.exact) {
                index.byDigest()
                        .computeIfAbsent(value, unused -> new ArrayList<>(1))
                        .add(rule);
            }
        }
        this.digest = digest;
        this.unindexed = rest.toArray(Rule[]::new);
        this.indexes = byAttribute.values().toArray(Index[]::new);
    }

    /** Fills {@code charges} with the policies that fit the request. */
    void match(Request request, Charges charges) {
        Subject subject = charges.subject;
        subject.read(request, digest);
        charges.clear();
        for (Rule rule : unindexed) {
            charges.add(rule, rule.keyFor(subject));
        }
        for (Index index : indexes) {
            int position = subject.find(index.attribute());
            List<Rule> candidates = position < 0 ? null : index.byDigest().get(subject.digest(position));
            for (int i = 0; candidates != null && i < candidates.size(); i++) {
                charges.add(candidates.get(i), candidates.get(i).keyFor(subject));
            }
        }
    }
}
