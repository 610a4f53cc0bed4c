package io.headgate.policyfile;

import io.headgate.model.Units;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorNode.Entry;
import io.headgate.model.policy.DescriptorNode.Mode;
import io.headgate.model.policy.DescriptorUnit;
import io.headgate.model.policy.OnDisconnect;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyBuilder;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.ValuePattern;
import io.headgate.model.policy.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Turns configs of Envoy's rate limit service into policies: one for each node of a domain's tree, with or without a
 * limit, and one for each unit in which a descriptor may bring its own.
 */
public final class EnvoyImport {
    /**
     * What Envoy's service takes from its environment, and what only a policy has.
     *
     * @param mergeDomains whether several files may add to one domain
     * @param shadow whether every limit only counts
     * @param idSalt mixed into the hash that ends each id
     */
    public record Options(
            boolean mergeDomains,
            boolean shadow,
            boolean chargeRefused,
            Duration leaseDuration,
            OnDisconnect onDisconnect,
            String idSalt) {
        public static final Options DEFAULT =
                new Options(false, false, false, Policy.DEFAULT_LEASE_DURATION, OnDisconnect.DENY, "");
    }

    private static final long MAX_REQUESTS = 0xffff_ffffL;

    /** Fields that change no decision, and what is lost with each. */
    private static final Map<String, String> DROPPED = new TreeMap<>(Map.of(
            "detailed_metric", "metrics never have a descriptor's values as labels",
            "value_to_metric", "metrics never have a descriptor's values as labels",
            "metadata", "responses have no dynamic metadata"));

    /** The children of one node so far. */
    private static final class Siblings {
        final Map<List<String>, Place> places = new HashMap<>();
        final Map<String, Integer> wildcardsByKey = new HashMap<>();
    }

    private record Domain(Place place, Siblings roots) {}

    private final Options options;
    private final EnvoyIds ids;
    private final Map<String, Domain> domains = new LinkedHashMap<>();
    private final List<Policy> policies = new ArrayList<>();
    private final Map<String, String> warnings = new LinkedHashMap<>();

    public EnvoyImport(Options options) {
        this.options = options;
        this.ids = new EnvoyIds(options.idSalt());
    }

    /** Reads {@code on_disconnect} as a policy file would give it. Messages call the text by this name. */
    public static OnDisconnect onDisconnect(String name, String text) throws IOException {
        Place place = Place.of(name);
        Value mode = Documents.read(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), place).stream()
                .findFirst()
                .orElseThrow(() -> place.error("has no value"));
        return place.blame(() -> DisconnectModes.read(mode));
    }

    /**
     * Adds one config.
     *
     * @param name what messages call the file
     * @throws PolicyFileException at the first fault
     */
    public EnvoyImport read(String name, InputStream in) throws IOException {
        Place whole = Place.of(name);
        List<Value> documents = Documents.read(in, whole).stream()
                .filter(document -> !document.isNull())
                .toList();
        if (documents.isEmpty()) {
            throw whole.error("is empty; a config has 'domain:' and 'descriptors:'");
        }
        Parts file = EnvoyLevel.FILE.read(documents.get(0));
        if (documents.size() > 1) {
            throw documents
                    .get(1)
                    .place()
                    .error("a second document, which Envoy's service ignores; remove it, or give it a file of its own");
        }
        String domain = file.required("domain").text();
        Place place = file.place("domain");
        place.blame(() -> DescriptorNode.overridesOf(domain));
        Domain earlier = domains.get(domain);
        if (earlier != null && !options.mergeDomains()) {
            throw place.error(
                    "already declared at " + earlier.place().where() + "; to join the two, add --merge-domains");
        }
        addChildren(
                file,
                domain,
                List.of(),
                domains.computeIfAbsent(domain, unused -> new Domain(place, new Siblings()))
                        .roots());
        return this;
    }

    public List<PolicyVersion> policies() {
        Stream<Policy> overrides = domains.keySet().stream()
                .flatMap(domain -> Stream.of(DescriptorUnit.values()).map(unit -> forOverrides(domain, unit)));
        return Stream.concat(policies.stream(), overrides)
                .map(policy -> new PolicyVersion(policy, 0))
                .toList();
    }

    /** What was left behind or changed, a sentence for each kind. */
    public List<String> warnings() {
        return List.copyOf(warnings.values());
    }

    private void addChildren(Parts parent, String domain, List<Entry> path, Siblings siblings) {
        for (Value item : list(parent, "descriptors")) {
            Parts fields = EnvoyLevel.DESCRIPTOR.read(item);
            Place place = item.place().named("");
            Entry entry = place.blame(() ->
                    new Entry(fields.required("key").text(), fields.text("value"), fields.flag("share_threshold")));
            if (entry.pattern() instanceof ValuePattern.Digested) {
                throw fields.place("value").error("is spelt like a digest, so it cannot be carried over as text");
            }
            Place earlier = siblings.places.put(List.of(entry.key(), entry.value()), place);
            if (earlier != null) {
                throw place.error("duplicate descriptor; " + earlier.where() + " has the same key and value");
            }
            List<Entry> entries = Stream.concat(path.stream(), Stream.of(entry)).toList();
            int order = entry.isWildcard() ? siblings.wildcardsByKey.merge(entry.key(), 1, Integer::sum) : 0;
            policies.add(place.blame(
                    () -> policy(fields, new DescriptorNode(domain, entries, order, "", List.of(), Set.of()))));
            warnOfDropped(fields);
            addChildren(fields, domain, entries, new Siblings());
        }
    }

    private Policy policy(Parts fields, DescriptorNode bare) {
        boolean shadow = fields.flag("shadow_mode") || options.shadow();
        boolean quota = fields.flag("quota_mode");
        Parts limit = fields.optional("rate_limit").map(EnvoyLevel.LIMIT::read).orElse(null);
        if (limit == null) {
            return withoutLimit(bare, Action.EXEMPT, DescriptorUnit.SECOND);
        }
        long requests = limit.optional("requests_per_unit")
                .map(value -> value.as(EnvoyImport::requests))
                .orElse(0L);
        if (limit.flag("unlimited")) {
            if (!limit.text("unit").isEmpty()) {
                throw limit.place("unit").error("has no meaning with 'unlimited: true'; remove one of them");
            }
            return withoutLimit(named(bare, limit, EnumSet.of(Mode.UNLIMITED)), Action.EXEMPT, DescriptorUnit.SECOND);
        }
        DescriptorUnit unit = limit.required("unit").oneOf(DescriptorUnit.class);
        Set<Mode> modes = quota ? EnumSet.of(Mode.QUOTA_MODE) : EnumSet.noneOf(Mode.class);
        if (requests == 0) {
            if (limit.optional("requests_per_unit").isEmpty()) {
                warn(
                        limit.place("unit").where(),
                        limit.place("requests_per_unit"),
                        "missing, which means 0: every request is refused");
            }
            if (shadow) {
                modes.add(Mode.SHADOW_MODE);
            }
            return withoutLimit(named(bare, limit, modes), Action.BLOCK, unit);
        }

        return limited(ids.of(bare), named(bare, limit, modes), requests, unit, shadow)
                .onDisconnect(options.onDisconnect())
                .build();
    }

    private Policy forOverrides(String domain, DescriptorUnit unit) {
        return limited(
                        ids.ofOverrides(domain, unit),
                        DescriptorNode.overridesOf(domain),
                        Units.MAX_BURST_TOKENS,
                        unit,
                        options.shadow())
                .build();
    }

    private PolicyBuilder limited(String id, DescriptorNode node, long requests, DescriptorUnit unit, boolean shadow) {
        return builder(id, node, requests, unit)
                .action(shadow ? Action.SHADOW : Action.ENFORCE)
                .chargesRefused(options.chargeRefused())
                .leaseDuration(options.leaseDuration());
    }

    private Policy withoutLimit(DescriptorNode node, Action action, DescriptorUnit unit) {
        return builder(ids.of(node), node, 1, unit).action(action).build();
    }

    /** Always a fixed window, since the ledger refuses another algorithm under the same id. */
    private static PolicyBuilder builder(String id, DescriptorNode node, long requests, DescriptorUnit unit) {
        return Policy.of(id, Attributes.GLOBAL, new Algorithm.FixedWindow(new Window.Every(unit.length())), requests)
                .toBuilder()
                .descriptor(node);
    }

    private static DescriptorNode named(DescriptorNode bare, Parts limit, Set<Mode> modes) {
        List<String> replaces = list(limit, "replaces").stream()
                .map(item -> EnvoyLevel.REPLACED.read(item).required("name").text())
                .toList();
        return limit.place(replaces.isEmpty() ? "name" : "replaces")
                .blame(() -> new DescriptorNode(
                        bare.domain(), bare.entries(), bare.order(), limit.text("name"), replaces, modes));
    }

    private static List<Value> list(Parts parent, String name) {
        if (parent.optional(name).filter(value -> !value.isList()).isPresent()) {
            throw parent.place(name).error("expected a list; start each item with '- '");
        }
        return parent.items(name);
    }

    private static long requests(String text) {
        if (text.matches("\\+?0[0-9_]+")) {
            throw new IllegalArgumentException(
                    "Envoy's service reads '" + text + "' as octal; write it without the leading 0");
        }
        long requests = Numbers.whole(text);
        if (requests > MAX_REQUESTS) {
            throw new IllegalArgumentException("must be from 0 to " + MAX_REQUESTS);
        }
        return requests;
    }

    private void warnOfDropped(Parts fields) {
        DROPPED.forEach((name, why) -> fields.optional(name)
                .filter(value -> name.equals("metadata") || value.flag())
                .ifPresent(value -> warn(name, value.place(), "not carried over, here or elsewhere: " + why)));
    }

    private void warn(String kind, Place place, String cause) {
        warnings.putIfAbsent(kind, place.say(cause));
    }
}
