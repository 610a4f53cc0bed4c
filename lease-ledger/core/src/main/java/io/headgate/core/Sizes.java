package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.List;
import java.util.Map;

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
            for (PolicyVersion version : set.policies()) {
                Policy policy = version.policy();
                bytes += 2_048
                        + of(policy.key())
                        + of(policy.replaces())
                        + of(policy.rollout().regions());
                for (Map.Entry<String, List<String>> match : policy.match().entrySet()) {
                    bytes += of(match.getKey()) + of(match.getValue());
                }
            }
        }
        return bytes;
    }

    private static long of(List<String> texts) {
        return texts.stream().mapToLong(Sizes::of).sum();
    }
}
