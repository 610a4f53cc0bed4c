package io.headgate.model.log;

import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A policy to be applied.
 *
 * @param effectiveAtMillis the wall-clock time from which it applies, or zero for at once
 */
public record Draft(PolicyVersion versioned, long effectiveAtMillis) {
    public static List<Draft> of(List<PolicyVersion> policies, Map<String, Instant> effectiveAt) {
        return policies.stream()
                .map(each -> new Draft(
                        each,
                        effectiveAt
                                .getOrDefault(each.policy().id(), Instant.EPOCH)
                                .toEpochMilli()))
                .toList();
    }

    public Policy policy() {
        return versioned.policy();
    }

    public String id() {
        return policy().id();
    }

    public boolean isDueAt(long nowMillis) {
        return effectiveAtMillis <= nowMillis;
    }

    public Draft with(Policy other) {
        return new Draft(new PolicyVersion(other, versioned.version()), effectiveAtMillis);
    }
}
