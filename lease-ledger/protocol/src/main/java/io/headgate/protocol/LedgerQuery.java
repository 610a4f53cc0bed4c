package io.headgate.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which accounts to show.
 *
 * @param policyId null for every policy
 * @param keyValues one value for each attribute of the policy's scope, or empty for every key
 */
public record LedgerQuery(@Nullable String policyId, List<String> keyValues, int maxAccounts) {
    public static final int MAX_ACCOUNTS = 100_000;

    /** The key values may be credentials. */
    @Override
    public String toString() {
        return "LedgerQuery[" + policyId + "]";
    }
}
