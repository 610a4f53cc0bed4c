package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.ValuePattern;
import io.headgate.model.stream.Demand;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** One version of one policy, compiled: whether it applies to a request, and under which key. Immutable. */
final class Rule {
    /** What {@link #keyFor} gives where the rule does not apply. No digest is zero. */
    static final long NO_KEY = 0;

    final Allowance allowance;
    final Set<String> replaces;

    /** Those of the policy's {@code key} first, since they are the most selective. */
    final Condition[] conditions;

    private final Subject.Attribute[] scope;

    Rule(Allowance allowance, KeyDigest digest) {
        Policy policy = allowance.current.policy();
        List<Condition> all = new ArrayList<>();
        for (int i = 0; i < policy.key().size(); i++) {
            String name = policy.scope().get(i);
            all.add(new Condition(
                    name, List.of(ValuePattern.single(name, policy.key().get(i))), digest));
        }
        policy.match()
                .forEach((name, values) -> all.add(new Condition(
                        name,
                        values.stream()
                                .map(value -> ValuePattern.parse(name, value))
                                .toList(),
                        digest)));
        this.allowance = allowance;
        this.replaces = Set.copyOf(policy.replaces());
        this.conditions = all.toArray(Condition[]::new);
        this.scope = policy.scope().stream().map(Subject.Attribute::named).toArray(Subject.Attribute[]::new);
    }

    /** The same key as {@link Policy#accountKey} gives, or {@link #NO_KEY}. */
    long keyFor(Subject subject) {
        for (Condition condition : conditions) {
            if (!condition.holds(subject)) {
                return NO_KEY;
            }
        }
        long key = KeyDigest.GLOBAL_KEY;
        for (int i = 0; i < scope.length; i++) {
            int position = subject.find(scope[i]);
            if (position < 0) {
                return NO_KEY;
            }
            key = i == 0 ? subject.digest(position) : subject.digest.combine(key, subject.digest(position));
        }
        return key;
    }

    /** The key for operators. Only tenants and routes are spelled out: a custom attribute may be a user's name. */
    String labelFor(Subject subject) {
        StringJoiner parts = new StringJoiner(", ").setEmptyValue(Attributes.GLOBAL);
        for (Subject.Attribute attribute : scope) {
            int position = subject.find(attribute);
            boolean plain = attribute.name().equals(Attributes.TENANT)
                    || attribute.name().equals(Attributes.ROUTE);
            parts.add(plain ? subject.text(position) : KeyDigest.format(subject.digest(position)));
        }
        String label = parts.toString();
        return label.length() <= Demand.MAX_LABEL_CHARS
                ? label
                : label.substring(0, Demand.MAX_LABEL_CHARS - 3) + "...";
    }
}
