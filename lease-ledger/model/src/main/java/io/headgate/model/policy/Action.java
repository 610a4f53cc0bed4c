package io.headgate.model.policy;

/** What a policy does to the requests that it applies to. */
public enum Action {
    /** Refuses those above its limit. */
    ENFORCE,
    /** Counts those above its limit, and neither refuses nor delays any. */
    SHADOW,
    /** Admits them, and charges them to no policy. */
    EXEMPT,
    /** Refuses them all, exempt or not. */
    BLOCK;

    /** Whether a policy with this action has a rate and a burst. */
    public boolean hasLimit() {
        return this == ENFORCE || this == SHADOW;
    }
}
