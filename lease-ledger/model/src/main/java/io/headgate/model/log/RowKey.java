package io.headgate.model.log;

import io.headgate.model.AccountId;

/** Names one {@link Row}. */
public sealed interface RowKey {
    record OfLedger() implements RowKey {}

    record OfPolicy(String policyId) implements RowKey {}

    record OfAccount(AccountId account) implements RowKey {}

    record OfHolder(long holderId) implements RowKey {}

    record OfEvent(long holderId, long sequence) implements RowKey {}

    /** A row of the control plane, which no lease depends on. */
    record OnShelf(Shelf shelf, String name, long number) implements RowKey {}

    /** The control plane's tables. Their order is part of the stored format. */
    enum Shelf {
        REVISION,
        PENDING,
        BLOCK,
        TOKEN,
        AUDIT,
        PART
    }
}
