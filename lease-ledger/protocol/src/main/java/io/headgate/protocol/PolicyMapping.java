package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.InvalidPolicyException;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.policy.Rollout;
import io.headgate.model.policy.Window;
import io.headgate.protocol.wire.ValuesWire;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Policies. They are stored, so see {@link StoredFormat} before making their rules stricter. */
final class PolicyMapping {
    private PolicyMapping() {}

    static ValuesWire.Policies listToWire(List<PolicyVersion> policies) {
        return ValuesWire.Policies.newBuilder()
                .addAllPolicies(each(policies, PolicyMapping::toWire))
                .build();
    }

    static List<PolicyVersion> listFromWire(ValuesWire.Policies policies) {
        return each(policies.getPoliciesList(), PolicyMapping::fromWire);
    }

    static ValuesWire.PolicyVersion toWire(PolicyVersion versioned) {
        Policy policy = versioned.policy();
        ValuesWire.Policy.Builder wire = ValuesWire.Policy.newBuilder()
                .setId(policy.id())
                .addAllScope(policy.scope())
                .addAllKey(policy.key())
                .addAllReplaces(policy.replaces())
                .setRateTokens(policy.sustainedRate().tokens())
                .setRatePeriodNanos(policy.sustainedRate().period().toNanos())
                .setBurstTokens(policy.burstTokens())
                .setLeaseDurationNanos(policy.leaseDuration().toNanos())
                .setMaxWaitNanos(policy.maxWait().toNanos())
                .setOwner(policy.owner())
                .setAction(ValuesWire.Policy.Action.valueOf(policy.action().name()))
                .addAllRolloutRegions(policy.rollout().regions())
                .setWithheldBasisPoints(Rollout.WHOLE - policy.rollout().basisPoints())
                .setExpiresAtMillis(policy.expiresAtMillis())
                .setChargesRefused(policy.chargesRefused())
                .setEnforcement(ValuesWire.Policy.Enforcement.valueOf(
                        policy.enforcement().name()));
        if (policy.onDisconnect() instanceof OnDisconnect.Emergency emergency) {
            wire.getEmergencyBuilder()
                    .setTokens(emergency.tokens())
                    .setWindowNanos(emergency.window().toNanos());
        } else if (policy.onDisconnect() instanceof OnDisconnect.Local local) {
            wire.getLocalBuilder()
                    .setRateTokens(local.rate().tokens())
                    .setRatePeriodNanos(local.rate().period().toNanos())
                    .setBurstTokens(local.burstTokens())
                    .setWindowNanos(local.window().toNanos());
        }
        setAlgorithm(policy.algorithm(), wire);
        if (policy.descriptor() != null) {
            wire.setNode(toWire(policy.descriptor()));
        }
        policy.match()
                .forEach((attribute, patterns) -> wire.addMatch(ValuesWire.Policy.Match.newBuilder()
                        .setAttribute(attribute)
                        .addAllPatterns(patterns)));
        return ValuesWire.PolicyVersion.newBuilder()
                .setPolicy(wire)
                .setVersion(versioned.version())
                .build();
    }

    static PolicyVersion fromWire(ValuesWire.PolicyVersion versioned) {
        ValuesWire.Policy wire = versioned.getPolicy();
        Map<String, List<String>> match = new HashMap<>();
        for (ValuesWire.Policy.Match condition : wire.getMatchList()) {
            if (match.put(condition.getAttribute(), condition.getPatternsList()) != null) {
                throw new InvalidPolicyException("match", "names an attribute twice");
            }
        }
        Policy policy = new Policy(
                wire.getId(),
                wire.getScopeList(),
                wire.getKeyList(),
                match,
                wire.getReplacesList(),
                new Rate(wire.getRateTokens(), Duration.ofNanos(wire.getRatePeriodNanos())),
                wire.getBurstTokens(),
                Duration.ofNanos(wire.getLeaseDurationNanos()),
                Duration.ofNanos(wire.getMaxWaitNanos()),
                wire.getOwner(),
                onDisconnect(wire),
                Enforcement.valueOf(wire.getEnforcement().name()),
                Action.valueOf(wire.getAction().name()),
                new Rollout(wire.getRolloutRegionsList(), Rollout.WHOLE - wire.getWithheldBasisPoints()),
                wire.getExpiresAtMillis(),
                algorithm(wire),
                wire.getChargesRefused(),
                wire.hasNode() ? node(wire.getNode()) : null);
        return new PolicyVersion(policy, versioned.getVersion());
    }

    private static OnDisconnect onDisconnect(ValuesWire.Policy wire) {
        ValuesWire.Policy.Emergency emergency = wire.getEmergency();
        ValuesWire.Policy.Local local = wire.getLocal();
        return switch (wire.getOnDisconnectCase()) {
            case EMERGENCY ->
                new OnDisconnect.Emergency(emergency.getTokens(), Duration.ofNanos(emergency.getWindowNanos()));
            case LOCAL ->
                new OnDisconnect.Local(
                        new Rate(local.getRateTokens(), Duration.ofNanos(local.getRatePeriodNanos())),
                        local.getBurstTokens(),
                        Duration.ofNanos(local.getWindowNanos()));
            case ONDISCONNECT_NOT_SET -> OnDisconnect.DENY;
        };
    }

    private static void setAlgorithm(Algorithm algorithm, ValuesWire.Policy.Builder wire) {
        if (algorithm instanceof Algorithm.FixedWindow fixed && fixed.window() instanceof Window.Calendar calendar) {
            wire.getCalendarWindowBuilder()
                    .setUnit(Mappings.sameName(ValuesWire.Policy.CalendarWindow.Unit.class, calendar.unit()))
                    .setZone(calendar.zone().getId());
        } else if (algorithm instanceof Algorithm.FixedWindow fixed) {
            wire.setFixedWindowNanos(fixed.period().toNanos());
        } else if (algorithm instanceof Algorithm.SlidingWindow sliding) {
            wire.setSlidingWindowNanos(sliding.period().toNanos());
        } else if (algorithm instanceof Algorithm.Concurrency concurrency) {
            wire.setHoldTimeoutNanos(concurrency.period().toNanos());
        }
    }

    private static Algorithm algorithm(ValuesWire.Policy wire) {
        return switch (wire.getAlgorithmCase()) {
            case FIXED_WINDOW_NANOS ->
                new Algorithm.FixedWindow(new Window.Every(Duration.ofNanos(wire.getFixedWindowNanos())));
            case CALENDAR_WINDOW ->
                new Algorithm.FixedWindow(new Window.Calendar(
                        Mappings.sameName(
                                ChronoUnit.class, wire.getCalendarWindow().getUnit()),
                        zone(wire.getCalendarWindow().getZone())));
            case SLIDING_WINDOW_NANOS -> new Algorithm.SlidingWindow(Duration.ofNanos(wire.getSlidingWindowNanos()));
            case HOLD_TIMEOUT_NANOS -> new Algorithm.Concurrency(Duration.ofNanos(wire.getHoldTimeoutNanos()));
            case ALGORITHM_NOT_SET -> Algorithm.TOKEN_BUCKET;
        };
    }

    private static ZoneId zone(String id) {
        try {
            return ZoneId.of(id);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("this Java runtime does not know the time zone of a policy", e);
        }
    }

    private static ValuesWire.DescriptorNode toWire(DescriptorNode node) {
        return ValuesWire.DescriptorNode.newBuilder()
                .setDomain(node.domain())
                .addAllEntries(each(
                        node.entries(),
                        entry -> ValuesWire.DescriptorNode.Entry.newBuilder()
                                .setKey(entry.key())
                                .setValue(entry.value())
                                .setShared(entry.shared())
                                .build()))
                .setOrder(node.order())
                .setName(node.name())
                .addAllReplaces(node.replaces())
                .addAllModes(node.modes().stream()
                        .sorted()
                        .map(mode -> Mappings.sameName(ValuesWire.DescriptorNode.Mode.class, mode))
                        .toList())
                .build();
    }

    private static DescriptorNode node(ValuesWire.DescriptorNode wire) {
        return new DescriptorNode(
                wire.getDomain(),
                each(
                        wire.getEntriesList(),
                        entry -> new DescriptorNode.Entry(entry.getKey(), entry.getValue(), entry.getShared())),
                wire.getOrder(),
                wire.getName(),
                wire.getReplacesList(),
                Set.copyOf(each(wire.getModesList(), mode -> Mappings.sameName(DescriptorNode.Mode.class, mode))));
    }
}
