package io.headgate.core;

import io.headgate.model.log.Row;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** One life of one agent, as the ledger knows it. */
final class Holder {
    final long id;
    final long nonce;
    final String region;
    final String name;
    final Outbox outbox;

    /** How many leases it has under each policy, reserves apart. Derived from the accounts, and not stored. */
    final NavigableMap<String, Integer> leaseCounts = new TreeMap<>();

    /** The policies of whose reserve it has a part. Derived likewise. */
    final NavigableSet<String> reserves = new TreeSet<>();

    long renewedAtNanos;
    long lastSentAtNanos;

    /** Its stream fell too far behind and has ended. Its leases still count until they expire. */
    boolean severed;

    Holder(Row.HolderRow row) {
        id = row.id();
        nonce = row.nonce();
        region = row.region();
        name = row.name();
        outbox = new Outbox(id, row.firstSequence());
        renewedAtNanos = row.renewedAtNanos();
        lastSentAtNanos = row.lastSentAtNanos();
        severed = row.severed();
    }

    Row.HolderRow toRow() {
        return new Row.HolderRow(
                id, nonce, region, name, renewedAtNanos, lastSentAtNanos, outbox.firstSequence(), severed);
    }

    void endStream() {
        severed = true;
        outbox.forgetThrough(Long.MAX_VALUE);
    }
}
