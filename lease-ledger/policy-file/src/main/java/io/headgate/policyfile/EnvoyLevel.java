package io.headgate.policyfile;

import io.headgate.model.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The kinds of mapping in an Envoy rate limit config, and the fields of each. */
enum EnvoyLevel {
    FILE("at the top of the file", "'domain:' and 'descriptors:'", "domain descriptors"),
    DESCRIPTOR(
            "in a descriptor, beside key",
            "a descriptor, like '- key: remote_address'",
            "key value rate_limit descriptors shadow_mode quota_mode share_threshold detailed_metric value_to_metric metadata"),
    LIMIT(
            "under rate_limit",
            "unit and requests_per_unit, or 'unlimited: true'",
            "unit requests_per_unit unlimited name replaces"),
    REPLACED("under replaces", "'- name:' and the name of a limit", "name");

    private final String where;
    private final String example;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> names;

    EnvoyLevel(String where, String example, String names) {
        this.where = where;
        this.example = example;
        this.names = List.of(names.split(" ", -1));
    }

    Parts read(Value mapping) {
        Map<String, Value> fields = mapping.fields("", example);
        fields.forEach((name, value) -> {
            if (!names.contains(name)) {
                throw value.place().error(causeOfRefusing(name));
            }
        });
        return new Parts(mapping.place().named(""), fields);
    }

    private String causeOfRefusing(String name) {
        if (this == FILE && Set.of("apiVersion", "kind").contains(name)) {
            return "this is a Kubernetes manifest; give the config that is under its 'data', or the mounted folder";
        }
        for (EnvoyLevel other : values()) {
            if (other.names.contains(name)) {
                return "belongs " + other.where + "; here, Envoy's service ignores it";
            }
        }
        List<String> anywhere =
                Stream.of(values()).flatMap(level -> level.names.stream()).toList();
        boolean nearer = Spelling.nearest(name, names).isEmpty()
                && Spelling.nearest(name, anywhere).isPresent();
        return "unknown field; " + Spelling.advice(name, nearer ? anywhere : names);
    }
}
