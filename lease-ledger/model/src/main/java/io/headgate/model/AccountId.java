package io.headgate.model;

/**
 * One limit for one key.
 *
 * @param region empty, unless the account belongs to one region: a reserve, or any account of a regional policy
 * @param key a keyed digest, or else {@link #TEMPLATE_KEY} or {@link #RESERVE_KEY}
 */
public record AccountId(String policyId, String region, long key) {
    public static final long TEMPLATE_KEY = 0;

    /** A region's emergency reserve. Like a template, it stands for every key. */
    public static final long RESERVE_KEY = 2;

    public AccountId(String policyId, long key) {
        this(policyId, "", key);
    }

    public static AccountId template(String policyId) {
        return new AccountId(policyId, TEMPLATE_KEY);
    }

    public static AccountId reserve(String policyId, String region) {
        return new AccountId(policyId, region, RESERVE_KEY);
    }

    /** Another account of the same policy and region. */
    public AccountId withKey(long otherKey) {
        return new AccountId(policyId, region, otherKey);
    }

    /** Whether a holder in that region may lease from it. */
    public boolean isOpenTo(String holderRegion) {
        return region.isEmpty() || region.equals(holderRegion);
    }

    public boolean isTemplate() {
        return key == TEMPLATE_KEY;
    }

    public boolean isReserve() {
        return key == RESERVE_KEY;
    }

    /** Whether it is the account of one key. */
    public boolean isKey() {
        return !isTemplate() && !isReserve();
    }
}
