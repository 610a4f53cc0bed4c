package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorUnit;
import io.headgate.model.policy.ValuePattern;
import io.netty.util.collection.LongObjectHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one Envoy domain. Each entry of a descriptor descends one level: by its exact value, or else by the first
 * wildcard that fits, or else by its key alone. There is no way back up. It does not change once the rules are published.
 */
final class DescriptorTree {
    private static final class Node {
        final Map<String, Branch> byKey = new HashMap<>(0);
        final List<Rule> rules = new ArrayList<>(1);
    }

    private record Wildcard(String text, ValuePattern.Glob glob, Node node) {
        /** One that is only on the way to other nodes has no policy to give its turn, and comes last. */
        int order() {
            return node.rules.stream()
                    .mapToInt(rule -> Objects.requireNonNull(rule.node).order())
                    .min()
                    .orElse(Integer.MAX_VALUE);
        }
    }

    /** The children of a node that have one key. */
    private static final class Branch {
        /** Also has each wildcard, under its own text. */
        final LongObjectHashMap<Node> exact = new LongObjectHashMap<>(2);

        final List<Wildcard> wildcards = new ArrayList<>(0);

        @Nullable
        Node any;
    }

    private final KeyDigest digest;
    private final Node root = new Node();
    private final Map<DescriptorUnit, List<Rule>> overrides = new EnumMap<>(DescriptorUnit.class);

    DescriptorTree(List<Rule> rules, KeyDigest digest) {
        this.digest = digest;
        Set<Branch> withWildcards = new HashSet<>();
        for (Rule rule : rules) {
            DescriptorNode place = Objects.requireNonNull(rule.node);
            Node node = root;
            for (DescriptorNode.Entry entry : place.entries()) {
                Branch branch = node.byKey.computeIfAbsent(entry.key(), key -> new Branch());
                node = grow(branch, entry);
                if (entry.isWildcard()) {
                    withWildcards.add(branch);
                }
            }
            (place.isForOverrides()
                            ? overrides.computeIfAbsent(rule.quota.unit(), unit -> new ArrayList<>())
                            : node.rules)
                    .add(rule);
        }
        withWildcards.forEach(branch ->
                branch.wildcards.sort(Comparator.comparingInt(Wildcard::order).thenComparing(Wildcard::text)));
    }

    /** The rules of the node that the descriptor ends at, or those that count its own limit. */
    List<Rule> rulesFor(Descriptor descriptor) {
        Descriptor.Quota override = descriptor.override();
        List<Rule> own = override == null ? null : overrides.get(override.unit());
        if (own != null) {
            return own;
        }
        Node node = root;
        for (int i = 0; node != null && i < descriptor.entries().size(); i++) {
            Descriptor.Entry entry = descriptor.entries().get(i);
            Branch branch = node.byKey.get(entry.key());
            node = branch == null ? null : descend(branch, entry.value());
        }
        return node == null ? List.of() : node.rules;
    }

    private @Nullable Node descend(Branch branch, String value) {
        Node node = branch.exact.isEmpty() ? null : branch.exact.get(digest.of(value));
        for (int i = 0; node == null && i < branch.wildcards.size(); i++) {
            Wildcard wildcard = branch.wildcards.get(i);
            node = wildcard.glob().matches(value) ? wildcard.node() : null;
        }
        return node != null ? node : branch.any;
    }

    private Node grow(Branch branch, DescriptorNode.Entry entry) {
        ValuePattern pattern = entry.pattern();
        if (pattern == null) {
            branch.any = branch.any == null ? new Node() : branch.any;
            return branch.any;
        }
        long value = pattern instanceof ValuePattern.Single single ? single.digest(digest) : digest.of(entry.value());
        Node node = branch.exact.get(value);
        if (node == null) {
            node = new Node();
            branch.exact.put(value, node);
            if (pattern instanceof ValuePattern.Glob glob) {
                branch.wildcards.add(new Wildcard(entry.value(), glob, node));
            }
        }
        return node;
    }
}
