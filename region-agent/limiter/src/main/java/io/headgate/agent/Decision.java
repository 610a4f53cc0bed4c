package io.headgate.agent;

import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import java.util.List;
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
    private @Nullable Policy limiting;
    private long resetNanos = UNKNOWN;
    private List<Descriptor.Status> statuses = List.of();
    long id;
    boolean holds;

    /** See {@link Allowance#limitId}. It names the limit of {@link #policyId}. */
    long limitId;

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
        return millis(retryAfterNanos);
    }

    /** The burst or the limit of that policy, or -1 if no limit was looked at. */
    public long limit() {
        return limiting == null ? UNKNOWN : limiting.burstTokens();
    }

    /** The time in which {@link #limit} may be spent: the window, or what a bucket takes to fill. Else -1. */
    public long windowMillis() {
        if (limiting == null || limiting.algorithm() instanceof Algorithm.Concurrency) {
            return UNKNOWN;
        }
        return limiting.algorithm() instanceof Algorithm.Quota quota
                ? quota.period().toMillis()
                : millisToRefill(limiting, limiting.burstTokens());
    }

    /** When the whole limit will be there again if nothing else is spent, as far as this agent knows; or -1. */
    public long resetMillis() {
        return limiting != null && limiting.algorithm() instanceof Algorithm.TokenBucket
                ? millisToRefill(limiting, limiting.burstTokens() - remaining)
                : millis(resetNanos);
    }

    /** Whether the request holds part of a concurrency limit, and should be released when it ends. */
    public boolean holds() {
        return holds;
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

    /** One for each of the request's {@link Request#descriptors descriptors}, in their order. */
    public List<Descriptor.Status> statuses() {
        return statuses;
    }

    void setStatuses(List<Descriptor.Status> given) {
        statuses = given;
    }

    void markShadowDenial(String shadowPolicyId) {
        shadowDeniedBy = shadowPolicyId;
    }

    /** For a decision that no limit made. */
    void set(Reason reason, @Nullable String policyId, long remaining, long retryAfterNanos) {
        setAnswer(reason, policyId, remaining, retryAfterNanos);
        limiting = null;
        resetNanos = UNKNOWN;
        limitId = 0;
    }

    /** Needs the lock of the charge's shard. */
    @SuppressWarnings("ReferenceEquality")
    void set(Reason reason, Charge charge, long remaining, long retryAfterNanos, long nowNanos) {
        setAnswer(reason, charge.allowance.policyId, remaining, retryAfterNanos);
        if (limiting != charge.allowance.policy) {
            limiting = charge.allowance.policy;
        }
        resetNanos = charge.resetNanos(nowNanos);
        limitId = charge.allowance.limitId(charge.key);
    }

    @SuppressWarnings("ReferenceEquality") // A store that is skipped costs no garbage-collector barrier.
    private void setAnswer(Reason reason, @Nullable String policyId, long remaining, long retryAfterNanos) {
        if (this.reason != reason || this.policyId != policyId) {
            this.reason = reason;
            this.policyId = policyId;
        }
        this.shadowDeniedBy = null;
        this.id = DecisionHistory.NO_ID;
        this.remaining = remaining;
        this.retryAfterNanos = retryAfterNanos;
        this.waited = false;
        this.holds = false;
        if (!statuses.isEmpty()) {
            statuses = List.of();
        }
    }

    void markWaited() {
        waited = true;
    }

    @Override
    public String toString() {
        return "Decision[" + reason.wireName() + ", policy " + policyId + ", remaining " + remaining + ", retry after "
                + retryAfterMillis() + " ms]";
    }

    private static long millisToRefill(Policy bucket, long tokens) {
        Rate rate = bucket.sustainedRate();
        return (long) Math.ceil((double) tokens * rate.period().toNanos() / rate.tokens() / 1_000_000);
    }

    private static long millis(long nanos) {
        return nanos <= 0 ? nanos : (nanos - 1) / 1_000_000 + 1;
    }
}
