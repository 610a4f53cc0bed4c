package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Author;
import io.headgate.model.policy.DescriptorNode;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Upper estimates of encoded size, to keep entries and messages within their caps. */
final class Sizes {
    private static final int FIXED_BYTES = 96;

    private Sizes() {}

    static int of(AccountId account) {
        return FIXED_BYTES + account.policyId().length() + account.region().length();
    }

    static int of(String text) {
        return 4 + 3 * text.length();
    }

    static long of(Event event) {
        long bytes = FIXED_BYTES + 192;
        if (event instanceof Event.CallersChanged callers) {
            bytes += 72L * (callers.added().size() + callers.revoked().size());
        } else if (event instanceof Event.PoliciesSet set) {
            bytes += set.policies().stream().mapToLong(Sizes::of).sum();
        }
        return bytes;
    }

    static long of(@Nullable PolicyVersion versioned) {
        return versioned == null ? 0 : of(versioned.policy());
    }

    /** The control plane's caps count in these bytes, so a change here is a change of log format. */
    static long of(Policy policy) {
        long bytes = 2L * FIXED_BYTES
                + of(policy.id())
                + of(policy.owner())
                + of(policy.scope())
                + of(policy.key())
                + of(policy.replaces())
                + of(policy.rollout().regions());
        for (Map.Entry<String, List<String>> match : policy.match().entrySet()) {
            bytes += 8 + of(match.getKey()) + of(match.getValue());
        }
        DescriptorNode node = policy.descriptor();
        if (node != null) {
            bytes += 32 + of(node.domain()) + of(node.name()) + of(node.replaces());
            for (DescriptorNode.Entry entry : node.entries()) {
                bytes += 8 + of(entry.key()) + of(entry.value());
            }
        }
        return bytes;
    }

    static long of(Author author) {
        return (long) FIXED_BYTES + of(author.name()) + of(author.reason());
    }

    static long of(AuditRecord.Item item) {
        return of(item.id()) + of(item.before()) + of(item.after()) + of(item.note());
    }

    /** The first of the values, until there are so many or they take so many bytes. */
    static <T> List<T> first(Iterator<T> values, int count, long maxBytes, ToLongFunction<T> size) {
        List<T> first = new ArrayList<>();
        for (long bytes = 0; first.size() < count && bytes < maxBytes && values.hasNext(); ) {
            T value = values.next();
            first.add(value);
            bytes += size.applyAsLong(value);
        }
        return first;
    }

    private static long of(List<String> texts) {
        long bytes = 0;
        for (String text : texts) {
            bytes += of(text);
        }
        return bytes;
    }
}
