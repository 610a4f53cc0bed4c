package io.headgate.policyfile;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A mapping that may have only certain fields. One with no value counts as absent. */
final class Parts {
    private final Place place;
    private final Map<String, Value> given;

    Parts(Value mapping, List<String> names, String example) {
        this(mapping.place(), mapping.parts(names, example));
    }

    Parts(Place place, Map<String, Value> given) {
        this.place = place;
        this.given = given;
    }

    Optional<Value> optional(String name) {
        return Optional.ofNullable(given.get(name)).filter(value -> !value.isNull());
    }

    Value required(String name) {
        return optional(name).orElseThrow(() -> place.error("'" + name + "' is missing"));
    }

    /** Whether the field is there, with nothing in it. */
    boolean isBlank(String name) {
        return given.containsKey(name) && text(name).isEmpty();
    }

    /** Where the field is, or else where the mapping starts. */
    Place place(String name) {
        Value value = given.get(name);
        return value == null ? place.named(name) : value.place();
    }

    String text(String name) {
        return optional(name).map(Value::text).orElse("");
    }

    boolean flag(String name) {
        return optional(name).map(Value::flag).orElse(false);
    }

    List<Value> items(String name) {
        return optional(name).map(Value::items).orElse(List.of());
    }
}
