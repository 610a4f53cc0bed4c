package io.headgate.policyfile;

import io.headgate.model.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Names that the format reserves for behaviour that this version lacks. Ignoring one would enforce another limit. */
final class Unsupported {
    private static final String CAUSE = "not supported in this version";
    private static final Set<String> FIELDS = Set.of("limit", "window", "hold_timeout", "effective_at", "rollout");

    private record Choice(String supported, Set<String> reserved) {}

    private static final Map<Field, Choice> CHOICES = Map.of(
            Field.ALGORITHM, new Choice("token_bucket", Set.of("fixed_window", "sliding_window", "concurrency")),
            Field.ACTION, new Choice("enforce", Set.of("shadow", "exempt", "block")));

    private Unsupported() {}

    static void refuseField(String name, Value value) {
        if (FIELDS.contains(name)) {
            throw value.place().error(CAUSE + ", whose limits are a sustained_rate and a burst_capacity");
        }
    }

    static void refuseValue(Field field, Value value) {
        Choice choice = CHOICES.get(field);
        if (choice == null || value.isNull()) {
            return;
        }
        String word = value.isMapping()
                ? String.join(", ", value.fields("", "").keySet())
                : value.as(Numbers::shortText).toLowerCase(Locale.ROOT);
        if (choice.reserved().contains(word)) {
            throw value.place().error(word + " is " + CAUSE + "; only " + choice.supported() + " is");
        }
        if (value.isMapping() || !word.equals(choice.supported())) {
            throw value.place().error("unknown value; " + Spelling.advice(word, List.of(choice.supported())));
        }
    }
}
