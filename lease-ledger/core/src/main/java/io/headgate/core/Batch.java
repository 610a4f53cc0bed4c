package io.headgate.core;

import io.headgate.model.log.Move;
import java.util.ArrayList;
import java.util.List;

/** The moves of the next entry, and what to do once it commits. */
final class Batch {
    private static final int FULL_AT_BYTES = 400 * 1024;

    final List<Move> moves = new ArrayList<>();
    final List<Runnable> afterCommit = new ArrayList<>();

    private long bytes;

    void add(Move move, int estimatedBytes) {
        moves.add(move);
        bytes += estimatedBytes;
    }

    boolean isNearlyFull() {
        return bytes >= FULL_AT_BYTES - FULL_AT_BYTES / 8;
    }

    boolean isFull() {
        return bytes >= FULL_AT_BYTES;
    }
}
