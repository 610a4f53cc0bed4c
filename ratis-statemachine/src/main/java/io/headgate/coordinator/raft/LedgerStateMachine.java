package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.coordinator.storage.LogRecord;
import io.headgate.coordinator.storage.RowStore;
import io.headgate.coordinator.storage.Snapshots;
import io.headgate.core.Ledger;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.function.CheckedRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Applies committed entries to the {@link Replica}, and keeps its rows and snapshots. Ratis's updater thread does all
 * of that; the thread that receives a snapshot calls {@link #pause}; this object's lock keeps the two apart.
 *
 * <p>Ratis skips an entry whose future fails, and only logs a failed snapshot. So every failure here halts the node, and
 * nothing is applied or stored after one. None is thrown to the updater: while the server closes, it would try again
 * for ever.
 */
final class LedgerStateMachine extends BaseStateMachine {
    /** Spreads the writes out, so that a snapshot finds little left to do. */
    private static final int ENTRIES_PER_WRITE = 64;

    /** The rows as of one entry. */
    record Moment(long index, CompletableFuture<RowStore.View> rows) {}

    final Digests digests;

    private final Replica replica;
    private final DataFolder folder;
    private final ClientId proposer;
    private final Runnable onRoleChange;
    private final Consumer<Throwable> halt;
    private final Consumer<Throwable> onLogFailure;
    private final Snapshots snapshots = new Snapshots();
    private final AtomicLong bytesSinceSnapshot = new AtomicLong();
    private @Nullable RowStore rows;
    private int entriesSinceWrite;
    private boolean bound;
    private boolean failed;

    LedgerStateMachine(
            Replica replica,
            DataFolder folder,
            ClientId proposer,
            Runnable onRoleChange,
            Consumer<Throwable> halt,
            Consumer<Throwable> onLogFailure) {
        this.replica = replica;
        this.folder = folder;
        this.proposer = proposer;
        this.onRoleChange = onRoleChange;
        this.halt = halt;
        this.digests = new Digests(halt);
        this.onLogFailure = onLogFailure;
    }

    /** Null once the node has stopped or halted. */
    synchronized @Nullable Moment moment() {
        return rows != null && attempt(this::writeChanges)
                ? new Moment(getLastAppliedTermIndex().getIndex(), rows.view())
                : null;
    }

    /** Not between {@link #pause} and the reload, when Ratis moves the transfer that has arrived. */
    synchronized void tidyTransfers() {
        if (rows != null && getLifeCycleState() == LifeCycle.State.RUNNING) {
            attempt(snapshots::tidyTransfers);
        }
    }

    long bytesSinceSnapshot() {
        return bytesSinceSnapshot.get();
    }

    @Override
    public Snapshots getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public synchronized void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        snapshots.init(storage);
        restore();
    }

    /** Ratis closes a follower whose state machine is not PAUSED when a snapshot has been installed. */
    @Override
    public synchronized void pause() {
        if (!attempt(snapshots::syncReceived)) {
            throw new IllegalStateException("the node has halted");
        }
        if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
            getLifeCycle().transition(LifeCycle.State.PAUSED);
        }
    }

    @Override
    public synchronized void reinitialize() {
        attempt(() -> {
            snapshots.syncInstalled();
            restore();
        });
    }

    @Override
    public synchronized CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        attempt(() -> apply(transaction.getLogEntry()));
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public synchronized long takeSnapshot() {
        if (getLifeCycleState() != LifeCycle.State.RUNNING) {
            // The leader's snapshot is replacing the folder.
            return RaftLog.INVALID_LOG_INDEX;
        }
        boolean taken = attempt(() -> {
            writeChanges();
            snapshots.take(Objects.requireNonNull(rows), getLastAppliedTermIndex());
            bytesSinceSnapshot.set(0);
        });
        return taken ? snapshots.latestIndex() : RaftLog.INVALID_LOG_INDEX;
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        onLogFailure.accept(cause);
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        onRoleChange.run();
    }

    @Override
    public void notifyLeaderReady() {
        onRoleChange.run();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        onRoleChange.run();
    }

    @Override
    public synchronized void close() {
        if (rows != null) {
            rows.close();
            rows = null;
        }
    }

    private void apply(LogEntryProto logged) throws IOException {
        StateMachineLogEntryProto content = logged.getStateMachineLogEntry();
        long callId = proposer.toByteString().equals(content.getClientId()) ? content.getCallId() : Replica.NONE;
        Entry entry = LogRecord.decode(content.getLogData(), logged.getIndex());
        replica.apply(entry, logged.getTerm(), callId);
        updateLastAppliedTermIndex(logged.getTerm(), logged.getIndex());
        bytesSinceSnapshot.addAndGet(logged.getSerializedSize());
        bindFolder();
        for (Move move : entry == null ? List.<Move>of() : entry.moves()) {
            if (move instanceof Move.Compare compare) {
                writeChanges();
                digests.begin(
                        compare.id(),
                        logged.getIndex(),
                        Objects.requireNonNull(rows).view());
            }
        }
        if (++entriesSinceWrite >= ENTRIES_PER_WRITE) {
            writeChanges();
        }
    }

    /** Ratis replays the log from the latest snapshot on, so that is the state to start from. */
    private void restore() throws IOException {
        getLifeCycle().transition(LifeCycle.State.STARTING);
        close();
        SnapshotInfo snapshot = snapshots.load();
        Ledger ledger = new Ledger();
        rows = RowStore.rebuild(folder.rows(), snapshot, ledger::restore);
        replica.replaceLedger(ledger);
        bound = false;
        bindFolder();
        if (snapshot != null) {
            setLastAppliedTermIndex(snapshot.getTermIndex());
        }
        bytesSinceSnapshot.set(0);
        getLifeCycle().transition(LifeCycle.State.RUNNING);
    }

    private void writeChanges() throws IOException {
        entriesSinceWrite = 0;
        Objects.requireNonNull(rows).write(replica.drainChanges());
    }

    private void bindFolder() throws IOException {
        String cluster = bound ? null : replica.readLocal(DataFolder::clusterOf);
        if (cluster != null) {
            folder.bindTo(cluster);
            bound = true;
        }
    }

    /** Returns false if this step has failed, or an earlier one: a later snapshot would lack what that one lost. */
    private boolean attempt(CheckedRunnable<IOException> step) {
        if (!failed) {
            try {
                step.run();
            } catch (IOException | RuntimeException | Error e) {
                failed = true;
                halt.accept(e);
            }
        }
        return !failed;
    }
}
