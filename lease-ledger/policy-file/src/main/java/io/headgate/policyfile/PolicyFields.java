package io.headgate.policyfile;

import io.headgate.model.Spelling;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.InvalidPolicyException;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rollout;
import io.headgate.model.policy.ValuePattern;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The fields of one policy in a file. The model judges the values; this class says where a bad one is. */
final class PolicyFields {
    private final Place start;
    private final Map<Field, Value> fields = new EnumMap<>(Field.class);

    PolicyFields(Value policy) {
        start = policy.place();
        policy.fields("", "a policy, with an id, a scope and a limit").forEach((name, value) -> {
            Field field = Field.spelt(name)
                    .orElseThrow(() -> value.place().error("unknown field; " + Spelling.advice(name, Field.SPELLINGS)));

            fields.put(field, value);
        });
    }

    PolicyVersion toPolicy(@Nullable String defaultId) {
        Map<String, Value> match = match();
        Action action =
                optional(Field.ACTION).map(value -> value.oneOf(Action.class)).orElse(Action.ENFORCE);
        if (!action.hasLimit()) {
            refuseLimit(action);
        }
        try {
            Algorithm algorithm = Algorithms.read(this);
            DescriptorNode descriptor =
                    optional(Field.DESCRIPTOR).map(DescriptorNodes::read).orElse(null);
            boolean isQuota = algorithm instanceof Algorithm.Quota;
            Policy policy = new Policy(
                    defaultId != null && optional(Field.ID).isEmpty()
                            ? defaultId
                            : required(Field.ID, "name the policy, like paid-api")
                                    .text(),
                    descriptor != null && optional(Field.SCOPE).isEmpty()
                            ? List.of()
                            : someTexts(required(
                                    Field.SCOPE, "say what gets an allowance of its own, like tenant, ip or global")),
                    narrowing(Field.KEY).map(PolicyFields::someTexts).orElse(List.of()),
                    patterns(match),
                    optional(Field.REPLACES).map(Value::texts).orElse(List.of()),
                    !action.hasLimit() || isQuota
                            ? Policy.NO_RATE
                            : required(Field.SUSTAINED_RATE, "give the refill rate, like 100/minute")
                                    .as(Rates::parse),
                    !action.hasLimit() ? 1 : tokens(isQuota),
                    optional(Field.LEASE_DURATION)
                            .map(value -> value.as(Durations::parse))
                            .orElse(Policy.DEFAULT_LEASE_DURATION),
                    optional(Field.MAX_WAIT)
                            .map(value -> value.as(Durations::parse))
                            .orElse(Policy.DEFAULT_MAX_WAIT),
                    optional(Field.OWNER).map(Value::text).orElse(""),
                    optional(Field.ON_DISCONNECT).map(DisconnectModes::read).orElse(OnDisconnect.DENY),
                    optional(Field.ENFORCEMENT)
                            .map(value -> value.oneOf(Enforcement.class))
                            .orElse(Enforcement.GLOBAL),
                    action,
                    narrowing(Field.ROLLOUT).map(Rollouts::read).orElse(Rollout.EVERYWHERE),
                    0,
                    algorithm,
                    optional(Field.CHARGE_REFUSED).map(Value::flag).orElse(false),
                    descriptor);
            return new PolicyVersion(
                    policy,
                    optional(Field.VERSION)
                            .map(value -> value.as(Numbers::whole))
                            .orElse(0L));
        } catch (InvalidPolicyException e) {
            Place place = match.values().stream()
                    .map(Value::place)
                    .filter(attribute -> attribute.field().equals(e.field()))
                    .findFirst()
                    .or(() -> Field.spelt(e.field()).map(this::place))
                    .orElse(start);
            throw place.error(String.valueOf(e.getMessage()));
        }
    }

    /** Where the field is, or else where the policy starts. */
    Place place(Field field) {
        Value value = fields.get(field);
        return value == null ? start.named(field.spelling()) : value.place();
    }

    private long tokens(boolean isQuota) {
        Value value = isQuota
                ? required(Field.LIMIT, "give the most tokens that a key may have spent, like 100")
                : required(Field.BURST_CAPACITY, "give the most tokens that a key may spend at once, like 100");
        return value.as(Numbers::whole);
    }

    private Map<String, Value> match() {
        return narrowing(Field.MATCH)
                .map(value -> value.fields("match.", "attributes and their values, like {plan: paid}"))
                .orElse(Map.of());
    }

    private static Map<String, List<String>> patterns(Map<String, Value> match) {
        Map<String, List<String>> patterns = new LinkedHashMap<>();
        match.forEach((name, values) -> {
            // A message cannot repeat an address, so its own line is the only way to find it in a long list.
            for (Value item : values.items()) {
                item.as(text -> ValuePattern.parse(Attributes.canonical(name), text));
            }
            patterns.put(name, values.texts());
        });
        return patterns;
    }

    Optional<Instant> effectiveAt() {
        return optional(Field.EFFECTIVE_AT).map(value -> value.as(Instants::parse));
    }

    /** A limit that was given and ignored would look enforced. */
    private void refuseLimit(Action action) {
        for (Field field : List.of(
                Field.SUSTAINED_RATE, Field.BURST_CAPACITY, Field.LIMIT, Field.CHARGE_REFUSED, Field.ON_DISCONNECT)) {
            if (optional(field).isPresent()) {
                throw place(field)
                        .error("has no meaning with action: " + PolicyWriter.spelling(action) + "; remove it");
            }
        }
    }

    private static List<String> someTexts(Value value) {
        List<String> texts = value.texts();
        if (texts.isEmpty()) {
            throw value.place().error("the list is empty");
        }
        return texts;
    }

    Value required(Field field, String advice) {
        return optional(field).orElseThrow(() -> place(field).error("missing; " + advice));
    }

    Optional<Value> optional(Field field) {
        return Optional.ofNullable(fields.get(field)).filter(value -> !value.isNull());
    }

    /** A field without which the policy applies to more. Left blank by a template, it must not count as absent. */
    private Optional<Value> narrowing(Field field) {
        if (fields.containsKey(field) && optional(field).isEmpty()) {
            throw place(field).error("has no value; give one, or remove the field to apply the policy to all");
        }
        return optional(field);
    }
}
