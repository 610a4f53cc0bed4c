package io.headgate.simulator.scenario;

import io.headgate.model.Spelling;
import io.headgate.policyfile.Durations;
import io.headgate.policyfile.Numbers;
import io.headgate.policyfile.Value;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A mapping that may have only the known fields. */
final class Fields {
    private final Value mapping;
    private final Map<String, Value> values;

    Fields(Value mapping, List<String> known, String example) {
        this.mapping = mapping;
        this.values = mapping.fields("", example);
        values.forEach((name, value) -> {
            if (!known.contains(name)) {
                throw value.place().error("unknown field; " + Spelling.advice(name, known));
            }
        });
    }

    Value required(String name) {
        return optional(name).orElseThrow(() -> mapping.place().error("needs '" + name + ":'"));
    }

    Optional<Value> optional(String name) {
        Value value = values.get(name);
        if (value != null && value.isNull()) {
            throw value.place().error("has no value");
        }
        return Optional.ofNullable(value);
    }

    static long count(String text, long most) {
        long count = Numbers.whole(text);
        if (count < 1 || count > most) {
            throw new IllegalArgumentException("must be from 1 to " + most);
        }
        return count;
    }

    static Duration duration(String text, Duration least, Duration most) {
        Duration duration = Durations.parse(text);
        if (duration.compareTo(least) < 0 || duration.compareTo(most) > 0) {
            throw new IllegalArgumentException(
                    "must be from " + Durations.format(least) + " to " + Durations.format(most));
        }
        return duration;
    }
}
