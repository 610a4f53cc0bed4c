package io.headgate.protocol;

import io.headgate.model.log.Entry;
import io.headgate.model.log.Row;
import io.headgate.protocol.wire.LedgerWire;

/**
 * The encoding of log entries and rows.
 *
 * <p>Decoding runs the model's constructors, and a replica stops on stored data that it cannot decode. So those
 * constructors must go on accepting whatever any release has accepted: a stricter rule for new input belongs where
 * that input arrives. {@code StoredFormatTest} pins values at the edges of today's rules.
 */
public final class StoredFormat {
    /** Written on each entry, snapshot and data folder. Raise it for any change that an older release would misread. */
    public static final int VERSION = 1;

    public static final Codec<Entry> ENTRY =
            new Codec<Entry>("log entry", LedgerWire.Entry::parseFrom, EntryMapping::toWire, EntryMapping::fromWire);

    public static final Codec<Row> ROW =
            new Codec<Row>("row", LedgerWire.Row::parseFrom, RowMapping::toWire, RowMapping::fromWire);

    private StoredFormat() {}
}
