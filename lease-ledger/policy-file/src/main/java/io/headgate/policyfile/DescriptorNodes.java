package io.headgate.policyfile;

import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.DescriptorNode.Entry;
import io.headgate.model.policy.DescriptorNode.Mode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code descriptor} field. */
final class DescriptorNodes {
    private static final String DOMAIN = "domain";
    private static final String ENTRIES = "entries";
    private static final String OVERRIDES = "overrides";
    private static final String ORDER = "order";
    private static final String NAME = "name";
    private static final String REPLACES = "replaces";
    private static final String KEY = "key";
    private static final String VALUE = "value";
    private static final String SHARED = "share_threshold";
    private static final List<String> PARTS = Stream.concat(
                    Stream.of(DOMAIN, ENTRIES, OVERRIDES, ORDER, NAME, REPLACES),
                    Stream.of(Mode.values()).map(PolicyWriter::spelling))
            .toList();

    private DescriptorNodes() {}

    static DescriptorNode read(Value value) {
        Parts parts = new Parts(value, PARTS, "{domain: edge, entries: [{key: remote_address}]}");
        List<Entry> entries =
                parts.items(ENTRIES).stream().map(DescriptorNodes::entry).toList();
        if (entries.isEmpty() != parts.flag(OVERRIDES)) {
            throw value.place().error("needs either entries or 'overrides: true'");
        }
        return new DescriptorNode(
                parts.required(DOMAIN).text(),
                entries,
                parts.optional(ORDER)
                        .map(order -> (int) Math.min(Integer.MAX_VALUE, order.as(Numbers::whole)))
                        .orElse(0),
                parts.text(NAME),
                parts.items(REPLACES).stream().map(Value::text).toList(),
                Stream.of(Mode.values())
                        .filter(mode -> parts.flag(PolicyWriter.spelling(mode)))
                        .collect(Collectors.toSet()));
    }

    static Map<String, Object> write(DescriptorNode node) {
        Map<String, Object> parts = new LinkedHashMap<>();
        parts.put(DOMAIN, node.domain());
        if (node.isForOverrides()) {
            parts.put(OVERRIDES, true);
        } else {
            parts.put(
                    ENTRIES, node.entries().stream().map(DescriptorNodes::write).toList());
        }
        if (node.order() != 0) {
            parts.put(ORDER, node.order());
        }
        if (!node.name().isEmpty()) {
            parts.put(NAME, node.name());
        }
        if (!node.replaces().isEmpty()) {
            parts.put(REPLACES, new ArrayList<>(node.replaces()));
        }
        node.modes().stream().sorted().forEach(mode -> parts.put(PolicyWriter.spelling(mode), true));
        return parts;
    }

    private static Entry entry(Value value) {
        Parts parts = new Parts(value, List.of(KEY, VALUE, SHARED), "an entry, like {key: plan, value: free}");
        if (parts.isBlank(VALUE)) {
            throw parts.place(VALUE).error("has no value; give one, or remove the field to count each value");
        }
        return value.place().blame(() -> new Entry(parts.required(KEY).text(), parts.text(VALUE), parts.flag(SHARED)));
    }

    private static Map<String, Object> write(Entry entry) {
        Map<String, Object> parts = new LinkedHashMap<>();
        parts.put(KEY, entry.key());
        if (!entry.value().isEmpty()) {
            parts.put(VALUE, entry.value());
        }
        if (entry.shared()) {
            parts.put(SHARED, true);
        }
        return parts;
    }
}
