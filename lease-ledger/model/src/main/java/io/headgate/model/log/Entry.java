package io.headgate.model.log;

import java.util.List;

/** One Raft entry: a batch of moves, stamped with ledger time and calendar time by the leader of {@code epoch}. */
public record Entry(long epoch, long ledgerNanos, long calendarNanos, List<Move> moves) {}
