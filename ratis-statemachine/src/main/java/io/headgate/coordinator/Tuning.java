package io.headgate.coordinator;

import io.headgate.coordinator.rpc.CallCaps;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * What operators do not set. See {@link RaftSettings} for the sizes.
 *
 * @param halt ends the process, with a sentence for the operator
 */
record Tuning(
        long snapshotEveryEntries,
        long snapshotEveryBytes,
        long logSegmentBytes,
        Duration foundingGrace,
        CallCaps caps,
        Consumer<String> halt) {
    static final Tuning DEFAULT =
            new Tuning(10_000, 32 << 20, 8 << 20, Duration.ofSeconds(10), CallCaps.DEFAULT, Tuning::haltProcess);

    /** No shutdown hook runs: one would take a snapshot of a ledger that may be wrong. */
    private static void haltProcess(String message) {
        System.err.println("headgate: " + message);
        Runtime.getRuntime().halt(1);
    }
}
