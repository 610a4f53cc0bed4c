package io.headgate.policyfile;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Names that the format reserves for behaviour that this version lacks. Ignoring one would enforce another limit. */
final class Unsupported {
    private static final String CAUSE = "not supported in this version";
    private static final Set<String> FIELDS = Set.of("limit", "window", "hold_timeout");
    private static final String TOKEN_BUCKET = "token_bucket";
    private static final Set<String> ALGORITHMS = Set.of("fixed_window", "sliding_window", "concurrency");

    private Unsupported() {}

    static void refuseField(String name, Value value) {
        if (FIELDS.contains(name)) {
            throw value.place().error(CAUSE + ", whose limits are a sustained_rate and a burst_capacity");
        }
    }

    static void refuseValue(Field field, Value value) {
        if (field != Field.ALGORITHM || value.isNull()) {
            return;
        }
        String word = value.as(Numbers::shortText).toLowerCase(Locale.ROOT);
        if (ALGORITHMS.contains(word)) {
            throw value.place().error(word + " is " + CAUSE + "; only " + TOKEN_BUCKET + " is");
        }
        value.oneOf(List.of(TOKEN_BUCKET));
    }
}
