package io.headgate.model.log;

import io.headgate.model.policy.PolicyVersion;
import org.jspecify.annotations.Nullable;

/**
 * One version in a policy's history. A deletion is a version too, and holds the policy that it deleted.
 *
 * @param sequence the audit record of the change
 */
public record Revision(PolicyVersion versioned, Kind kind, long sequence, Author author) {
    /** What made the version. */
    public enum Kind {
        CREATED,
        UPDATED,
        ROLLED_BACK,
        DELETED
    }

    /** The version that this left in force, or null for a deletion. */
    public @Nullable PolicyVersion inForce() {
        return kind == Kind.DELETED ? null : versioned;
    }
}
