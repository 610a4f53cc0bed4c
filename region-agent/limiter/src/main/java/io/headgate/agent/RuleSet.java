package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.netty.util.collection.LongObjectHashMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All policies, compiled. A rule that needs an exact value is found by that value's digest, so overrides for single
 * keys cost a decision one look-up however many there are. Immutable.
 */
final class RuleSet {
    private record Index(Subject.Attribute attribute, LongObjectHashMap<List<Rule>> byDigest) {}

    private final KeyDigest digest;
    private final Rule[] unindexed;
    private final Index[] indexes;
    private final Map<String, DescriptorTree> trees = new HashMap<>();
    private final Set<String> attributesInUse = new HashSet<>();

    RuleSet(Collection<Rule> rules, KeyDigest digest) {
        List<Rule> rest = new ArrayList<>();
        Map<Subject.Attribute, Index> byAttribute = new LinkedHashMap<>();
        Map<String, List<Rule>> byDomain = new HashMap<>();
        for (Rule rule : rules) {
            if (rule.node != null) {
                byDomain.computeIfAbsent(rule.node.domain(), domain -> new ArrayList<>())
                        .add(rule);
                continue;
            }
            attributesInUse.addAll(rule.attributes);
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
        byDomain.forEach((domain, nodes) -> trees.put(domain, new DescriptorTree(nodes, digest)));
        this.digest = digest;
        this.unindexed = rest.toArray(Rule[]::new);
        this.indexes = byAttribute.values().toArray(Index[]::new);
    }

    /** Fills {@code charges} with the policies that fit the request. */
    void match(Request request, Charges charges) {
        charges.subject.read(request, digest);
        charges.clear();
        if (request.descriptors().isEmpty()) {
            matchAttributes(charges);
        } else {
            matchDescriptors(request, charges);
        }
    }

    private void matchDescriptors(Request request, Charges charges) {
        DescriptorCall call = charges.startCall(request.descriptors());
        if (unindexed.length + indexes.length > 0) {
            call.matchAttributes(
                    new DescriptorAttributes(request, attributesInUse), digest, () -> matchAttributes(charges));
        }
        DescriptorTree tree = trees.get(request.domain());
        if (tree != null) {
            call.matchNodes(tree);
        }
    }

    private void matchAttributes(Charges charges) {
        Subject subject = charges.subject;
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
