package io.headgate.agent;

import io.headgate.model.policy.Attributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A call's descriptors as the attributes of one request. Where descriptors give one attribute different values, the
 * first counts, and each other such descriptor is also seen as a request of its own, filled up from the first.
 */
final class DescriptorAttributes {
    static final String DOMAIN = "envoy_domain";

    /** What Envoy calls the client's address. */
    private static final String REMOTE_ADDRESS = "remote_address";

    /** For each descriptor, the attributes that it has and that some policy names. */
    private final List<Map<String, String>> given = new ArrayList<>();

    private int firstCharged = -1;

    private final List<Request> views = new ArrayList<>(1);

    DescriptorAttributes(Request request, Set<String> inUse) {
        Request merged = request.copy();
        views.add(merged);
        if (inUse.contains(DOMAIN)) {
            merged.offer(DOMAIN, request.domain());
        }
        for (Descriptor descriptor : request.descriptors()) {
            // A refund is for its node of the tree only.
            Map<String, String> own = descriptor.refund() ? Map.of() : attributesOf(descriptor, inUse);
            if (firstCharged < 0 && !descriptor.refund()) {
                firstCharged = given.size();
            }
            given.add(own);
            own.forEach((name, value) -> {
                if (merged.valueOf(name) == null) {
                    merged.offer(name, value);
                }
            });
        }
        for (Map<String, String> own : given) {
            if (countShared(own, own.keySet(), merged) < own.size()) {
                Request view = merged.copy();
                own.forEach(view::offer);
                views.add(view);
            }
        }
    }

    /** The first has the first value of each attribute. */
    List<Request> views() {
        return views;
    }

    /** The descriptor that gave the view most of the rule's attributes, or the first of several. */
    int sourceOf(Rule rule, Request view) {
        int best = Math.max(0, firstCharged);
        int most = 0;
        for (int i = 0; i < given.size(); i++) {
            int shared = countShared(given.get(i), rule.attributes, view);
            if (shared > most) {
                most = shared;
                best = i;
            }
        }
        return best;
    }

    private static int countShared(Map<String, String> own, Set<String> names, Request view) {
        int shared = 0;
        for (String name : names) {
            String value = own.get(name);
            shared += value != null && value.equals(view.valueOf(name)) ? 1 : 0;
        }
        return shared;
    }

    private static Map<String, String> attributesOf(Descriptor descriptor, Set<String> inUse) {
        Map<String, String> own = new HashMap<>();
        for (Descriptor.Entry entry : descriptor.entries()) {
            String name = Attributes.canonical(entry.key());
            if (entry.value().isEmpty() || name.equals(DOMAIN)) {
                continue;
            }
            if (inUse.contains(name)) {
                own.putIfAbsent(name, entry.value());
            }
            if (name.equals(REMOTE_ADDRESS) && inUse.contains(Attributes.IP)) {
                own.putIfAbsent(Attributes.IP, entry.value());
            }
        }
        return own;
    }
}
