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

    public boolean allowed() {
        return reason == Reason.OK
                || reason == Reason.NO_POLICY
                || reason == Reason.EMERGENCY
                || reason == Reason.DEGRADED;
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

    void set(Reason reason, @Nullable String policyId, long remaining, long retryAfterNanos) {
        this.reason = reason;
        this.policyId = policyId;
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
