package io.headgate.model.log;

import io.headgate.model.policy.Policy;
import org.jspecify.annotations.Nullable;

/** An emergency block. While it is in force, agents have its policy. */
public record Block(
        Policy policy,
        Author requested,
        boolean needsApproval,
        @Nullable Author approved) {
    /** No other policy's id may start with it. */
    public static final String ID_PREFIX = "block:";

    public static boolean isId(String policyId) {
        return policyId.startsWith(ID_PREFIX);
    }

    /** An operator may leave out the prefix. */
    public static String fullId(String given) {
        return isId(given) ? given : ID_PREFIX + given;
    }

    public String id() {
        return policy.id();
    }

    public boolean isInForce() {
        return !needsApproval || approved != null;
    }
}
