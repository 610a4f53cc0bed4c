package io.headgate.model.log;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One piece of the ledger's state, as it is stored. To restore a ledger, give it the rows by kind, in the order in
 * which they are declared here, and each holder's events in sequence.
 */
public sealed interface Row {
    RowKey key();

    record LedgerRow(@Nullable ClusterIdentity identity, long epoch, long ledgerNanos, long nextId) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfLedger();
        }
    }

    record PolicyRow(
            PolicyVersion current, boolean deleted, long loweredVersion, long expiryFloorNanos, long reserveFloorNanos)
            implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfPolicy(current.policy().id());
        }
    }

    record HolderRow(
            long id,
            long nonce,
            String region,
            String name,
            long renewedAtNanos,
            long lastSentAtNanos,
            long firstSequence,
            boolean severed)
            implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfHolder(id);
        }
    }

    record AccountRow(AccountId id, String label, long poolTokens, long poolCarry, long poolAtNanos, List<Lease> leases)
            implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfAccount(id);
        }
    }

    record EventRow(long holderId, long sequence, Event event) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfEvent(holderId, sequence);
        }
    }
}
