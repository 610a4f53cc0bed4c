package io.headgate.coordinator.json;

import io.headgate.model.policy.PolicyVersion;
import io.headgate.policyfile.PolicyWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One field in which two versions of a policy differ, as a file spells it. A side that lacks the field is null. */
public record Difference(
        String field, @Nullable Object before, @Nullable Object after) {
    private static final Set<String> NOT_SETTINGS = Set.of("id", "version", "worst_case_overshoot");

    public static List<Difference> between(@Nullable PolicyVersion before, @Nullable PolicyVersion after) {
        Map<String, Object> old = before == null ? Map.of() : PolicyWriter.document(before);
        Map<String, Object> now = after == null ? Map.of() : PolicyWriter.document(after);
        return Stream.concat(now.keySet().stream(), old.keySet().stream())
                .distinct()
                .filter(field -> !NOT_SETTINGS.contains(field) && !Objects.equals(old.get(field), now.get(field)))
                .map(field -> new Difference(field, old.get(field), now.get(field)))
                .toList();
    }
}
