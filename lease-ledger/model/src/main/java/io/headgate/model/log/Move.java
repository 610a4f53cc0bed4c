package io.headgate.model.log;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.Share;
import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaseReturn;
import java.util.List;
import java.util.Map;

/** One change that a leader proposes. The ledger applies it whole or refuses it. */
public sealed interface Move {

    /** Gives a new cluster its identity. */
    record Found(ClusterIdentity identity) implements Move {}

    /** Creates, changes or schedules the upload's policies and then these, all or none. */
    record ApplyPolicies(Upload upload, List<Draft> drafts, Author author) implements Move {
        public ApplyPolicies(List<PolicyVersion> policies) {
            this(Upload.NONE, Draft.of(policies, Map.of()), Author.NONE);
        }

        /** Leaves out those of the upload. */
        public List<PolicyVersion> policies() {
            return drafts.stream().map(Draft::versioned).toList();
        }
    }

    /** Keeps one part of an apply that is too large for an entry. Nothing takes effect yet. */
    record StagePolicies(String uploadId, int part, List<Draft> drafts, Author author) implements Move {}

    record DeletePolicy(String policyId, Author author) implements Move {
        public DeletePolicy(String policyId) {
            this(policyId, Author.NONE);
        }
    }

    /** Applies an earlier version again, as a new one. */
    record RollBack(String policyId, long version, Author author) implements Move {}

    /** Drops the policy's pending version. */
    record CancelPending(String policyId, Author author) implements Move {}

    /** Activates the first pending change that is due at that wall-clock time, and ends expired blocks and uploads. */
    record RunSchedule(long atMillis) implements Move {}

    record AddBlock(Policy policy, boolean needsApproval, Author author) implements Move {}

    record ApproveBlock(String blockId, Author author) implements Move {}

    record LiftBlock(String blockId, Author author) implements Move {}

    record CreateToken(TokenHash hash, Identity identity, Author author) implements Move {}

    record RevokeToken(String name, Author author) implements Move {}

    /** Writes to the audit log what an operator does to the coordinators themselves. */
    record Note(AuditRecord.Operation operation, String id, String note, Author author) implements Move {}

    /** Changes nothing. It marks the place in the log at which each replica takes a digest of its rows. */
    record Compare(long id) implements Move {}

    /** Makes a holder. It counts as the first heartbeat. */
    record Join(long nonce, String region, String name, long sentAtNanos) implements Move {}

    /** Renews the holder's leases, and forgets its events up to {@code appliedSequence}. */
    record Renew(long holderId, Heartbeat heartbeat, long appliedSequence) implements Move {}

    /** Ends a holder that has said that it stopped deciding. */
    record Leave(long holderId) implements Move {}

    /** Frees those of the holder's leases whose time has passed. */
    record Expire(long holderId) implements Move {}

    /** Gives a key an account of its own, as a copy of the template. */
    record Fork(AccountId account, String label) implements Move {}

    /** Deletes an account whose pool is whole and full. */
    record Close(AccountId account) implements Move {}

    /** Moves a share from the pool to the holder's lease. */
    record Grant(AccountId account, long holderId, Share share) implements Move {}

    /** Moves what the holder has cut from its lease to the pool. */
    record Return(long holderId, LeaseReturn report) implements Move {}
}
