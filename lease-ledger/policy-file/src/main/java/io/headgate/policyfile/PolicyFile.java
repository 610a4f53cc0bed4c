package io.headgate.policyfile;

import io.headgate.model.Spelling;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Replacements;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The valid policies of one YAML or JSON file. */
public final class PolicyFile {
    /** The cap on a file, and on what its aliases expand to. */
    public static final int MAX_BYTES = 32 << 20;

    static final String POLICIES = "policies";

    private record Entry(PolicyVersion versioned, PolicyFields fields, Optional<Instant> effectiveAt) {
        Policy policy() {
            return versioned.policy();
        }
    }

    private final Map<String, Entry> entries = new LinkedHashMap<>();

    private PolicyFile() {}

    /**
     * Reads every document of the stream.
     *
     * @param name what messages call the file
     * @throws PolicyFileException at the first fault
     */
    public static PolicyFile read(String name, InputStream in) throws IOException {
        return read(name, in, null);
    }

    /** As {@link #read(String, InputStream)}, but a policy that gives no id has this one. */
    public static PolicyFile readOne(String name, InputStream in, String id) throws IOException {
        return read(name, in, id);
    }

    private static PolicyFile read(String name, InputStream in, @Nullable String defaultId) throws IOException {
        Place whole = Place.of(name);
        PolicyFile file = new PolicyFile();
        for (Value document : Documents.read(in, whole)) {
            policiesOf(document).forEach(policy -> file.add(policy, defaultId));
        }
        if (file.entries.isEmpty()) {
            throw whole.error("has no policies; list them under 'policies:'");
        }
        file.refuseCycles();
        return file;
    }

    /** In the file's order. A policy with no {@code version} has version zero. */
    public List<PolicyVersion> policies() {
        return entries.values().stream().map(Entry::versioned).toList();
    }

    /** When each policy that has an {@code effective_at} is to take effect, by id. */
    public Map<String, Instant> effectiveAt() {
        Map<String, Instant> times = new LinkedHashMap<>();
        entries.forEach((id, entry) -> entry.effectiveAt().ifPresent(time -> times.put(id, time)));
        return times;
    }

    /** A sentence for each id that {@code replaces} names and the file lacks. Only a cluster can tell if it exists. */
    public List<String> outsideReferences() {
        return entries.values().stream()
                .flatMap(entry -> entry.policy().replaces().stream()
                        .filter(id -> !entries.containsKey(id))
                        .map(id -> entry.fields()
                                .place(Field.REPLACES)
                                .say(id + " is not in this file, so the cluster must have it already")))
                .toList();
    }

    /** What is valid but probably not meant, a sentence each. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (Entry entry : entries.values()) {
            Policy policy = entry.policy();
            PolicyFields fields = entry.fields();
            if (policy.key().stream().anyMatch(value -> value.contains("*"))) {
                warnings.add(fields.place(Field.KEY).say("* is only a star in a key; use match for a pattern"));
            }
            warnOfMisspelt(policy.scope(), fields.place(Field.SCOPE), warnings::add);
            warnOfMisspelt(policy.match().keySet(), fields.place(Field.MATCH), warnings::add);
        }
        return warnings;
    }

    private static void warnOfMisspelt(Collection<String> attributes, Place place, Consumer<String> warn) {
        for (String name : attributes) {
            Lookalikes.builtInLike(name)
                    .map(likely -> place.say(name + " is a custom attribute; did you mean " + likely + "?"))
                    .ifPresent(warn);
        }
    }

    /** A document is a {@code policies} list, a bare list, or one policy. */
    private static List<Value> policiesOf(Value document) {
        if (document.isNull()) {
            return List.of();
        }
        if (document.isList()) {
            return document.items();
        }
        Map<String, Value> fields = document.fields("", "'policies:' and a list of policies");
        Value list = fields.get(POLICIES);
        if (list == null && fields.keySet().stream().anyMatch(Field.SPELLINGS::contains)) {
            return List.of(document);
        }
        fields.forEach((name, value) -> {
            if (!name.equals(POLICIES)) {
                throw value.place()
                        .error("unknown field at the top level; " + Spelling.advice(name, List.of(POLICIES)));
            }
        });
        if (list == null || list.isNull()) {
            return List.of();
        }
        if (!list.isList()) {
            throw list.place().error("expected a list; start each policy with '- id:'");
        }
        return list.items();
    }

    private void add(Value value, @Nullable String defaultId) {
        PolicyFields fields = new PolicyFields(value);
        Entry entry = new Entry(fields.toPolicy(defaultId), fields, fields.effectiveAt());
        String id = entry.policy().id();
        Entry earlier = entries.put(id, entry);
        if (earlier != null) {
            throw fields.place(Field.ID)
                    .error(id + " is already the id of the policy on line "
                            + earlier.fields().place(Field.ID).line());
        }
    }

    private void refuseCycles() {
        Entry onCycle = Replacements.onCycle(entries.keySet(), this::replacesOf)
                .map(entries::get)
                .orElse(null);
        if (onCycle != null) {
            throw onCycle.fields()
                    .place(Field.REPLACES)
                    .error(onCycle.policy().id() + " replaces a policy that leads back to it, so neither would apply");
        }
    }

    private List<String> replacesOf(String id) {
        Entry entry = entries.get(id);
        return entry == null ? List.of() : entry.policy().replaces();
    }
}
