package io.headgate.agent;

import org.jspecify.annotations.Nullable;

/** The answer to one request. It can be passed in again and overwritten, so that deciding allocates nothing. */
public final class Decision {
    static final long UNKNOWN = -1;

    private Reason reason = Reason.NOT_READY;
    private @Nullable String policyId;
    private long remaining = UNKNOWN;
    private long retryAfterNanos = UNKNOWN;
    private boolean waited;
    private @Nullable String shadowDeniedBy;
    long id;

    public boolean allowed() {
        return reason.admits();
    }

    public Reason reason() {
        return reason;
    }

    /** The policy that refuses for longest or, if admitted, has least left. Null if none applies. */
    public @Nullable String policyId() {
        return policyId;
    }

    /** The whole tokens that this agent knows to be left under that policy, or -1 if none applies. */
    public long remaining() {
        return remaining;
    }

    /** When the same request will fit if nothing else is spent: 0 if allowed, -1 if no time can be promised. */
    public long retryAfterMillis() {
        return retryAfterNanos <= 0 ? retryAfterNanos : (retryAfterNanos - 1) / 1_000_000 + 1;
    }

    /** Whether the request waited for a coordinator. */
    public boolean waited() {
        return waited;
    }

    /** A shadow policy that would have refused the request, or null. One that would have waited first is not named. */
    public @Nullable String shadowDeniedBy() {
        return shadowDeniedBy;
    }

    /** Names the decision to the limiter that made it, which can explain it for a while. Zero if it has no record. */
    public long id() {
        return id;
    }

    void markShadowDenial(String shadowPolicyId) {
        shadowDeniedBy = shadowPolicyId;
    }

    @SuppressWarnings("ReferenceEquality") // A store that is skipped costs no garbage-collector barrier.
    void set(Reason reason, @Nullable String policyId, long remaining, long retryAfterNanos) {
        if (this.reason != reason || this.policyId != policyId) {
            this.reason = reason;
            this.policyId = policyId;
        }
        this.shadowDeniedBy = null;
        this.id = DecisionHistory.NO_ID;
        this.remaining = remaining;
        this.retryAfterNanos = retryAfterNanos;
        this.waited = false;
    }

    void markWaited() {
        waited = true;
    }

    @Override
    public String toString() {
        return "Decision[" + reason.wireName() + ", policy " + policyId + ", remaining " + remaining + ", retry after "
                + retryAfterMillis() + " ms]";
    }
}
