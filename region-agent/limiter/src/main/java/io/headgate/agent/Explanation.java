package io.headgate.agent;

import io.headgate.model.policy.Action;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/**
 * Why a recent decision came out as it did. It holds no credential, user, address or other value of the request.
 *
 * @param retryAfterMillis as in the decision
 * @param policies every policy that fitted the request
 */
public record Explanation(
        Instant at, Reason reason, long cost, long retryAfterMillis, boolean waited, List<Finding> policies) {
    /**
     * One policy's part in it.
     *
     * @param key the keyed digest of the request's key under this policy
     * @param tokens what this agent had for the key afterwards, or -1 if the policy's limit was not looked at
     */
    public record Finding(String policyId, long version, Action action, String key, Verdict verdict, long tokens) {}

    /** What one policy made of the request. For a shadow policy, it is what it would have made of it. */
    public enum Verdict {
        /** It had the tokens, and was charged. */
        CHARGED,
        /** It had the tokens, but another policy refused, so it was not charged. */
        HAD_ROOM,
        RATE_EXCEEDED,
        COST_EXCEEDS_BURST,
        /** This agent lacked the tokens, and the key may have had them elsewhere. */
        NO_LEASE,
        /** This agent's lease had lapsed. */
        LEASE_LAPSED,
        /** It is a shadow policy, and the request would have waited for a lease. */
        WOULD_WAIT,
        /** Another policy that applied replaces it. */
        REPLACED,
        EXEMPTED,
        BLOCKED,
        /** A block, an exemption or stale policies settled the request first. */
        NOT_CONSULTED;

        /** The name in the HTTP API. */
        public String wireName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
