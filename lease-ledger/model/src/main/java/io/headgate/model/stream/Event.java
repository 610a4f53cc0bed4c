package io.headgate.model.stream;

import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.PolicyVersion;
import java.util.List;

/** One committed fact in a holder's numbered stream. A holder applies each once, in order. */
public sealed interface Event {

    /** The first event. The policies and the list of accounts follow, and then the first {@link Renewed}. */
    record Welcomed(KeyDigest digest) implements Event {}

    /** These policies take effect together. */
    record PoliciesSet(List<PolicyVersion> policies) implements Event {}

    /** The policy no longer applies, and its limit is zero. */
    record PolicyDeleted(String policyId, long version) implements Event {}

    /** No lease of the deleted policy is left anywhere: forget it and its accounts. */
    record PolicyPurged(String policyId) implements Event {}

    /** These tokens may now ask for decisions, and those no longer. */
    record CallersChanged(List<TokenHash> added, List<TokenHash> revoked) implements Event {}

    /** The key has an account now. {@code leaseId} names the copy of the standing lease, or is zero if there is none. */
    record Forked(AccountId account, long leaseId) implements Event {}

    /** The key is back on the template. */
    record Closed(AccountId account) implements Event {}

    /** The lease grows by {@code share}. */
    record Granted(AccountId account, long leaseId, Share share) implements Event {}

    /** The ledger has the lease's totals up to {@code serial}. */
    record ReturnConfirmed(AccountId account, long leaseId, long serial) implements Event {
        /** The serial that says that the whole lease has come back. */
        public static final long LEASE_ENDED = Long.MAX_VALUE;
    }

    /** All of the holder's leases under the policy are gone, but for its part of the reserve. */
    record Expired(String policyId) implements Event {}

    /** The holder's part of the policy's emergency reserve is gone too. */
    record ReserveExpired(String policyId) implements Event {}

    /** The heartbeat sent at {@code sentAtNanos} renewed every lease that the holder still has. */
    record Renewed(long sentAtNanos, long ledgerNanos) implements Event {}

    /** A heartbeat echoed too old a stamp to renew anything. Here is a new one to echo. */
    record Stamped(long ledgerNanos) implements Event {}
}
