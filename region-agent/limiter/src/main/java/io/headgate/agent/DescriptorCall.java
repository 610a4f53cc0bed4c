package io.headgate.agent;

import io.headgate.agent.Descriptor.Quota;
import io.headgate.agent.Descriptor.Status;
import io.headgate.agent.Explanation.Verdict;
import io.headgate.model.KeyDigest;
import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorNode.Mode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The decision being made for a request with descriptors: which charge stands for which descriptor, and at what cost. */
final class DescriptorCall {
    /**
     * One rule that one descriptor meets.
     *
     * @param charge null for a limit of zero
     * @param tokensPerHit above 1 only for an override
     */
    private record Part(int descriptor, Rule rule, @Nullable Charge charge, Quota limit, long tokensPerHit) {}

    private static final Set<Verdict> WITHOUT_SAY = Set.of(Verdict.NOT_CONSULTED, Verdict.REPLACED, Verdict.EXEMPTED);

    private final List<Descriptor> descriptors;
    private final Charges charges;
    private final List<Part> parts = new ArrayList<>();
    private final Status[] statuses;

    /** For each charge of a policy for attributes, the views that it fits. A node's charge is of every view. */
    private final IdentityHashMap<Charge, BitSet> viewsOf = new IdentityHashMap<>(4);

    private int view;
    private int viewCount = 1;
    private @Nullable DescriptorAttributes attributes;
    private @Nullable Rule blockedBy;
    private @Nullable Rule emptyQuota;

    /** Whether a limit in quota mode is a shadow, or is being refunded. */
    private boolean hasQuotaThatPasses;

    DescriptorCall(List<Descriptor> descriptors, Charges charges) {
        this.descriptors = descriptors;
        this.charges = charges;
        this.statuses = new Status[descriptors.size()];
        Arrays.fill(statuses, Status.NO_LIMIT);
    }

    /** Has {@code match} find the policies for attributes, which come back through {@link #addForAttributes}. */
    void matchAttributes(DescriptorAttributes given, KeyDigest digest, Runnable match) {
        attributes = given;
        viewCount = given.views().size();
        for (view = 0; view < viewCount; view++) {
            charges.subject.read(given.views().get(view), digest);
            match.run();
        }
        charges.subject.read(given.views().get(0), digest);
    }

    /** However many descriptors name the key, the call is one request to such a policy. */
    void addForAttributes(Rule rule, long key) {
        if (charges.find(rule, key) == null) {
            add(Objects.requireNonNull(attributes).sourceOf(rule, charges.subject.request), rule, key, rule.quota, 1);
        }
        viewsOf.computeIfAbsent(charges.find(rule, key), unused -> new BitSet()).set(view);
    }

    /** Whether in each view that the charge fits, so does one that passes the test. One value must not free another's key. */
    boolean isCovered(Charge charge, Predicate<Charge> test) {
        BitSet uncovered = views(charge);
        for (int i = 0; i < charges.matched(); i++) {
            if (test.test(charges.get(i))) {
                uncovered.andNot(views(charges.get(i)));
            }
        }
        return uncovered.isEmpty();
    }

    private BitSet views(Charge charge) {
        BitSet views = new BitSet();
        BitSet fitted = viewsOf.get(charge);
        if (fitted == null) {
            views.set(0, viewCount);
        } else {
            views.or(fitted);
        }
        return views;
    }

    void matchNodes(DescriptorTree tree) {
        List<List<Rule>> reached = new ArrayList<>(descriptors.size());
        List<Rule> replacing = new ArrayList<>();
        for (Descriptor descriptor : descriptors) {
            List<Rule> rules = tree.rulesFor(descriptor);
            reached.add(rules);
            for (Rule rule : rules) {
                if (!Objects.requireNonNull(rule.node).replaces().isEmpty() && rule.keyFor(descriptor) != Rule.NO_KEY) {
                    replacing.add(rule);
                }
            }
        }
        for (int i = 0; i < descriptors.size(); i++) {
            for (Rule rule : reached.get(i)) {
                addForNode(i, rule, replacing);
            }
        }
    }

    /** A policy on trial replaces only other shadows. Envoy's own shadow_mode replaces like any limit. */
    private static boolean isReplaced(Rule rule, List<Rule> replacing) {
        for (Rule other : replacing) {
            DescriptorNode node = Objects.requireNonNull(other.node);
            boolean onTrial = other.action == Action.SHADOW && !node.modes().contains(Mode.SHADOW_MODE);
            if ((!onTrial || rule.action == Action.SHADOW)
                    && node.replaces()
                            .contains(Objects.requireNonNull(rule.node).name())) {
                return true;
            }
        }
        return false;
    }

    /** The limit of zero that refuses the call whatever the other limits have left, if there is one. */
    @Nullable
    Rule blockedBy() {
        return blockedBy != null
                        || emptyQuota == null
                        || hasQuotaThatPasses
                        || charges.any(charge -> charge.need == Charge.Need.ONE_OF)
                ? blockedBy
                : emptyQuota;
    }

    /** Whether one of the limits in quota mode stands so, or none of them can refuse the call. */
    boolean hasQuotaThat(Charge.Standing standing) {
        return hasQuotaThatPasses
                || !charges.any(charge -> charge.need == Charge.Need.ONE_OF)
                || charges.any(charge -> charge.need == Charge.Need.ONE_OF && charge.standing == standing);
    }

    /** One for each descriptor, once the charges have their verdicts. */
    List<Status> statuses(boolean admitted, LongSupplier wallMillis) {
        boolean leaseWasAll = blockedBy() == null
                && !charges.any(charge -> charge.need == Charge.Need.ALL && isSurelyOver(charge.verdict))
                && (hasQuotaThat(Charge.Standing.FITS) || hasQuotaThat(Charge.Standing.SHORT));
        boolean explained = admitted;
        // A shadow speaks for a descriptor only if no enforced limit does.
        for (boolean shadows : new boolean[] {false, true}) {
            for (Part part : parts) {
                Status known = statuses[part.descriptor()];
                Status status = isShadow(part.rule()) == shadows ? statusOf(part, leaseWasAll, wallMillis) : null;
                if (status != null && (shadows ? known.limit() == null && !known.over() : isTighter(status, known))) {
                    statuses[part.descriptor()] = status;
                    explained |= status.over();
                }
            }
        }
        if (!explained) {
            Arrays.fill(statuses, Status.REFUSED);
        }
        return List.of(statuses);
    }

    private void addForNode(int index, Rule rule, List<Rule> replacing) {
        DescriptorNode node = Objects.requireNonNull(rule.node);
        Descriptor descriptor = descriptors.get(index);
        Quota limit = node.isForOverrides() ? Objects.requireNonNull(descriptor.override()) : rule.quota;
        long key = rule.keyFor(descriptor);
        if (key != Rule.NO_KEY && node.modes().contains(Mode.UNLIMITED)) {
            statuses[index] = Status.UNLIMITED;
        }
        if (key == Rule.NO_KEY || rule.action == Action.EXEMPT || isReplaced(rule, replacing)) {
            return;
        }
        boolean refusesNothing = isShadow(rule) || descriptor.refund();
        hasQuotaThatPasses |= isQuota(rule) && refusesNothing;
        if (limit.requests() > 0) {
            add(
                    index,
                    rule,
                    key,
                    limit,
                    node.isForOverrides() ? tokensPerHit(rule.quota.requests(), limit.requests()) : 1);
            return;
        }
        parts.add(new Part(index, rule, null, limit, 1));
        if (isQuota(rule)) {
            emptyQuota = rule;
        } else if (!refusesNothing) {
            blockedBy = rule;
        }
    }

    /** Two descriptors that count the same key are one charge, for both costs. */
    private void add(int index, Rule rule, long key, Quota limit, long tokensPerHit) {
        Descriptor descriptor = descriptors.get(index);
        Charge charge = charges.find(rule, key);
        if (charge == null) {
            charge = charges.put(rule, key, 0);
            charge.need = Charge.Need.NONE;
        }
        long micros = Request.micros(Units.scale(descriptor.cost(), tokensPerHit, 1));
        if (descriptor.refund()) {

            // A refund names no admission, so only a fixed window can tell that it gives back what was spent.
            boolean refundable =
                    rule.node != null && rule.allowance.policy.algorithm() instanceof Algorithm.FixedWindow;
            charge.refund = refundable ? Units.plus(charge.refund, micros) : 0;
        } else {
            charge.cost = Math.min(Request.micros(Long.MAX_VALUE), charge.cost + micros);
            charge.need = isQuota(rule) ? Charge.Need.ONE_OF : Charge.Need.ALL;
        }
        parts.add(new Part(index, rule, charge, limit, tokensPerHit));
    }

    /**
     * An override has no policy of its own, so each hit is charged its part of a much larger limit. If no whole part makes
     * exactly so many hits fit, fewer do.
     */
    static long tokensPerHit(long tokens, long hits) {
        long part = tokens / hits;
        return part > 0 && tokens / part == hits ? part : part + 1;
    }

    /** Null if the rule has no say. */
    private @Nullable Status statusOf(Part part, boolean leaseWasAll, LongSupplier wallMillis) {
        Rule rule = part.rule();
        Charge charge = part.charge();
        boolean mayRefuse =
                !isShadow(rule) && !descriptors.get(part.descriptor()).refund();
        if (charge == null) {
            return new Status(mayRefuse, part.limit(), 0, rule.nanosToNextWindow(wallMillis));
        } else if (charge.verdict == Verdict.BLOCKED) {
            return Status.REFUSED;
        } else if (charge.verdict == Verdict.WOULD_WAIT && rule.node != null) {
            long left = (rule.quota.requests() - charge.cost / Units.MICROS_PER_TOKEN) / part.tokensPerHit();
            return new Status(false, part.limit(), Math.max(0, left), rule.nanosToNextWindow(wallMillis));
        } else if (WITHOUT_SAY.contains(charge.verdict) || (isShadow(rule) && rule.node == null)) {
            return null;
        }
        boolean lacksLease = charge.verdict == Verdict.NO_LEASE;
        boolean over = isSurelyOver(charge.verdict) || (lacksLease && leaseWasAll);
        // Envoy takes its headers from the status with least left, which must be the one that refused.
        long remaining = over ? 0 : Math.max(lacksLease ? 1 : 0, charge.reportedRemaining / part.tokensPerHit());
        return new Status(over && mayRefuse, part.limit(), remaining, charge.reportedResetNanos);
    }

    private static boolean isTighter(Status status, Status known) {
        if (status.over() != known.over()) {
            return status.over();
        }
        return status.over()
                ? status.resetNanos() > known.resetNanos()
                : known.limit() == null || status.remaining() < known.remaining();
    }

    private static boolean isSurelyOver(Verdict verdict) {
        return verdict == Verdict.RATE_EXCEEDED
                || verdict == Verdict.COST_EXCEEDS_BURST
                || verdict == Verdict.LEASE_LAPSED;
    }

    private static boolean isShadow(Rule rule) {
        return rule.action == Action.SHADOW
                || (rule.node != null && rule.node.modes().contains(Mode.SHADOW_MODE));
    }

    private static boolean isQuota(Rule rule) {
        return rule.node != null && rule.node.modes().contains(Mode.QUOTA_MODE);
    }
}
