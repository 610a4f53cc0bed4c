package io.headgate.model.log;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.Share;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaseReturn;
import java.util.List;

/** One change that a leader proposes. The ledger applies it whole or refuses it. */
public sealed interface Move {

    /** Gives a new cluster its identity. */
    record Found(ClusterIdentity identity) implements Move {}

    /** Creates or changes these policies, all or none. */
    record ApplyPolicies(List<PolicyVersion> policies) implements Move {}

    record DeletePolicy(String policyId) implements Move {}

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
