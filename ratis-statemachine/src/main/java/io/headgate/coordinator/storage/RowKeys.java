package io.headgate.coordinator.storage;

import io.headgate.model.AccountId;
import io.headgate.model.log.RowKey;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The database key of each row. Keys sort in the order in which a ledger must be given its rows. */
final class RowKeys {
    /** Holds the index of the last entry in a checkpoint. It sorts before every row. */
    static final byte[] CHECKPOINT_INDEX = {0};

    private static final byte LEDGER = 10;
    private static final byte POLICY = 20;
    private static final byte HOLDER = 30;
    private static final byte ACCOUNT = 40;
    private static final byte EVENT = 50;
    private static final byte FIRST_SHELF = 60;
    private static final List<RowKey.Shelf> SHELVES = List.of(RowKey.Shelf.values());

    private RowKeys() {}

    static byte[] of(RowKey key) {
        if (key instanceof RowKey.OfLedger) {
            return encode(LEDGER, "");
        } else if (key instanceof RowKey.OfPolicy policy) {
            return encode(POLICY, policy.policyId());
        } else if (key instanceof RowKey.OfHolder holder) {
            return encode(HOLDER, "", holder.holderId());
        } else if (key instanceof RowKey.OfAccount account) {
            AccountId id = account.account();
            // No policy id has a space.
            return encode(ACCOUNT, id.region().isEmpty() ? id.policyId() : id.policyId() + " " + id.region(), id.key());
        } else if (key instanceof RowKey.OfEvent event) {
            return encode(EVENT, "", event.holderId(), event.sequence());
        } else if (key instanceof RowKey.OnShelf row) {
            return encode((byte) (FIRST_SHELF + SHELVES.indexOf(row.shelf())), row.name(), row.number());
        }
        throw new IllegalStateException("no key for " + key);
    }

    /** A zero ends the name, which has none, so each policy's accounts are together and its template is first. */
    private static byte[] encode(byte kind, String name, long... numbers) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        ByteBuffer key = ByteBuffer.allocate(2 + text.length + numbers.length * Long.BYTES)
                .put(kind)
                .put(text)
                .put((byte) 0);
        for (long number : numbers) {
            key.putLong(number);
        }
        return key.array();
    }
}
