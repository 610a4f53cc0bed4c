package io.headgate.model.log;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One piece of the ledger's state, as it is stored. To restore a ledger, give it the rows by kind, in the order in
 * which they are declared here, each holder's events in sequence, and each policy's revisions by version.
 */
public sealed interface Row {
    RowKey key();

    /**
     * The ledger's identity and clocks.
     *
     * @param holdUntilNanos the ledger time before which a restored ledger grants nothing, or zero
     * @param keepsLongQuotas whether windows of a day or more keep their usage when that hold ends
     */
    record LedgerRow(
            @Nullable ClusterIdentity identity,
            long epoch,
            long ledgerNanos,
            long calendarNanos,
            long nextId,
            long holdUntilNanos,
            boolean keepsLongQuotas)
            implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OfLedger();
        }
    }

    record PolicyRow(
            PolicyVersion current,
            boolean deleted,
            long loweredVersion,
            long expiryFloorNanos,
            long reserveFloorNanos,
            long shortenedAtNanos)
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

    /** A token bucket keeps its pool in the three numbers, and a quota in {@code spent}. */
    record AccountRow(
            AccountId id,
            String label,
            long poolTokens,
            long poolCarry,
            long poolAtNanos,
            List<Spent> spent,
            List<Lease> leases)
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

    record RevisionRow(Revision revision) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(
                    RowKey.Shelf.REVISION,
                    revision.versioned().policy().id(),
                    revision.versioned().version());
        }
    }

    record PendingRow(Pending pending) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(RowKey.Shelf.PENDING, pending.draft().id(), 0);
        }
    }

    record BlockRow(Block block) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(RowKey.Shelf.BLOCK, block.id(), 0);
        }
    }

    record TokenRow(TokenHash hash, IssuedToken token) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(RowKey.Shelf.TOKEN, hash.hex(), 0);
        }
    }

    record AuditRow(AuditRecord audit) implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(RowKey.Shelf.AUDIT, "", audit.sequence());
        }
    }

    record PartRow(String authorName, String uploadId, int part, List<Draft> drafts, long stagedAtNanos)
            implements Row {
        @Override
        public RowKey key() {
            return new RowKey.OnShelf(RowKey.Shelf.PART, uploadId + " " + authorName, part);
        }
    }
}
