package io.headgate.model.log;

import java.util.List;

/** What became of a move. Refusals are values, since every replica applies the same entry. */
public sealed interface Outcome {
    Outcome APPLIED = new Applied();

    record Applied() implements Outcome {}

    /** The result of applying policies, in the order given. */
    record PoliciesApplied(List<PolicyResult> results) implements Outcome {}

    /** Nothing changed. {@code detail} is a sentence for the operator. */
    record Refused(Cause cause, String detail) implements Outcome {}

    record PolicyResult(String policyId, long version, Change change) {}

    enum Change {
        CREATED,
        UPDATED,
        UNCHANGED,
        /** It waits for its time, and the version in force stays. */
        SCHEDULED;

        public boolean makesVersion() {
            return this == CREATED || this == UPDATED;
        }
    }

    enum Cause {
        /** The entry was stamped in another term than the one it committed in. */
        STALE_EPOCH,
        /** The move would lease more than the limit, or return more than was leased. */
        OVERSUBSCRIBED,
        /** The policy, account, holder or lease does not exist. */
        UNKNOWN,
        /** It has been done already. */
        REPEATED,
        /** The conditions for it do not hold yet, or no longer do. */
        NOT_NOW,
        /** A table is at its cap. */
        FULL,
        STALE_VERSION,
        INVALID,
        /** It is not the author's to do. */
        FORBIDDEN
    }
}
