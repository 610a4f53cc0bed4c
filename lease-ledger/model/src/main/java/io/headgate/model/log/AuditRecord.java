package io.headgate.model.log;

import io.headgate.model.policy.PolicyVersion;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One operation that changed something.
 *
 * @param changeCount how many things it changed, of which {@code changes} may hold only the first
 */
public record AuditRecord(long sequence, Operation operation, Author author, long changeCount, List<Item> changes) {
    /** What was done. */
    public enum Operation {
        POLICY_APPLY,
        POLICY_ROLLBACK,
        POLICY_DELETE,
        POLICY_CANCEL,
        POLICY_ACTIVATE,
        BLOCK_ADD,
        BLOCK_APPROVE,
        BLOCK_LIFT,
        BLOCK_EXPIRE,
        TOKEN_CREATE,
        TOKEN_REVOKE,
        CLUSTER_ADD,
        CLUSTER_REMOVE,
        CLUSTER_TRANSFER,
        CLUSTER_BACKUP,
        CLUSTER_RESTORE;

        /** Such as {@code policy.apply}. */
        public String spelling() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }

    /**
     * The change to one policy, block, token or coordinator.
     *
     * @param note what the two versions do not say, or empty
     */
    public record Item(
            String id,
            @Nullable PolicyVersion before,
            @Nullable PolicyVersion after,
            String note) {}
}
