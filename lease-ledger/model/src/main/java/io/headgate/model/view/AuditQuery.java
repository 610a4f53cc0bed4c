package io.headgate.model.view;

import io.headgate.model.log.AuditRecord;

/**
 * Which audit records to give, newest first. An empty text or a zero does not filter.
 *
 * @param before only those with a lower sequence number
 * @param operation such as {@code policy.apply}, or {@code policy} for all that start so
 * @param id only the changes to this policy, block or token
 * @param untilMillis only those from before this time
 */
public record AuditQuery(
        long before, int limit, String actor, String operation, String id, long sinceMillis, long untilMillis) {
    public static final int DEFAULT_LIMIT = 50;

    public boolean includes(AuditRecord.Operation other) {
        return operation.isEmpty() || (other.spelling() + ".").startsWith(operation + ".");
    }
}
