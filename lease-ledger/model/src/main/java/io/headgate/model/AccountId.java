package io.headgate.model;

/** One limit for one key. The key is a keyed digest, or zero for the policy's template. */
public record AccountId(String policyId, long key) {
    public static final long TEMPLATE_KEY = 0;

    public static AccountId template(String policyId) {
        return new AccountId(policyId, TEMPLATE_KEY);
    }

    public boolean isTemplate() {
        return key == TEMPLATE_KEY;
    }
}
