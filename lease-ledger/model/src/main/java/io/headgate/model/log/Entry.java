package io.headgate.model.log;

import java.util.List;

/** One Raft entry: a batch of moves, stamped with ledger time by the leader of {@code epoch}. */
public record Entry(long epoch, long ledgerNanos, List<Move> moves) {}
