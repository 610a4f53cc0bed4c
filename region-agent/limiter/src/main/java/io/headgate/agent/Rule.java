package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import io.headgate.model.policy.ValuePattern;
import io.headgate.model.stream.Demand;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One version of one policy, compiled: whether it applies to a request, and under which key. Immutable, but for a shadow's counts. */
final class Rule {
    /** What {@link #keyFor} gives where the rule does not apply. No digest is zero. */
    static final long NO_KEY = 0;

    final Allowance allowance;
    final KeyDigest digest;
    final long version;
    final Action action;
    final long expiresAtMillis;
    final Set<String> replaces;

    /** Whether it is an enforced limit that replaces none. */
    final boolean isPlain;

    final @Nullable ShadowCounts shadowCounts;

    /** Those of the policy's {@code key} first, since they are the most selective. */
    final Condition[] conditions;

    /** The first condition that needs an exact value, by which the rule can be looked up. */
    final @Nullable Condition anchor;

    /** Set if the rule applies to a node of a descriptor tree, and to nothing else. */
    final @Nullable DescriptorNode node;

    /** The names of the attributes that it reads. */
    final Set<String> attributes;

    /** The limit as Envoy would put it. */
    final Descriptor.Quota quota;

    private final Algorithm algorithm;
    private final Subject.Attribute[] scope;
    private final int rolloutBasisPoints;
    private final long rolloutSalt;

    Rule(Allowance allowance, PolicyVersion versioned, KeyDigest digest) {
        Policy policy = versioned.policy();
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
        this.node = policy.descriptor();
        this.attributes = Set.copyOf(Stream.concat(policy.scope().stream(), policy.match().keySet().stream())
                .toList());
        this.quota = Descriptor.Quota.of(policy);
        this.algorithm = policy.algorithm();
        this.replaces = Set.copyOf(policy.replaces());
        this.digest = digest;
        this.version = versioned.version();
        this.action = policy.action();
        this.expiresAtMillis = policy.expiresAtMillis();
        this.isPlain = action == Action.ENFORCE && replaces.isEmpty();
        this.shadowCounts = action == Action.SHADOW ? new ShadowCounts() : null;
        this.rolloutBasisPoints = policy.rollout().basisPoints();
        this.rolloutSalt = digest.of(policy.id());
        this.anchor = all.stream().filter(Condition::isExact).findFirst().orElse(null);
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
        return ifRolledOut(key);
    }

    /** As {@link #keyFor(Subject)}, for a descriptor that has reached the rule's node. An override counts all of it. */
    long keyFor(Descriptor descriptor) {
        List<DescriptorNode.Entry> path = Objects.requireNonNull(node).entries();
        long key = KeyDigest.GLOBAL_KEY;
        for (int i = 0; i < descriptor.entries().size(); i++) {
            Descriptor.Entry entry = descriptor.entries().get(i);
            if (path.isEmpty()) {
                key = digest.combine(digest.combine(key, digest.of(entry.key())), digest.of(entry.value()));
            } else if (path.get(i).countsEachValue()) {
                key = key == KeyDigest.GLOBAL_KEY
                        ? digest.of(entry.value())
                        : digest.combine(key, digest.of(entry.value()));
            }
        }
        return ifRolledOut(key);
    }

    /** By the wall clock, or -1 unless the rule has fixed windows. */
    long nanosToNextWindow(LongSupplier wallMillis) {
        long now = TimeUnit.MILLISECONDS.toNanos(wallMillis.getAsLong());
        return algorithm instanceof Algorithm.FixedWindow fixed ? fixed.window().endNanos(now) - now : -1;
    }

    private long ifRolledOut(long key) {
        return rolloutBasisPoints == Rollout.WHOLE || isRolledOutTo(key) ? key : NO_KEY;
    }

    /** Salted by the policy's id, so that the same keys are not the first to meet every new policy. */
    private boolean isRolledOutTo(long key) {
        return Math.floorMod(digest.combine(key, rolloutSalt), Rollout.WHOLE) < rolloutBasisPoints;
    }

    /** The key for operators. Only tenants and routes are spelled out: a custom attribute may be a user's name. */
    String labelFor(Subject subject, long key) {
        if (key != KeyDigest.GLOBAL_KEY && (node != null || keyFor(subject) != key)) {
            return KeyDigest.format(key);
        }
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
