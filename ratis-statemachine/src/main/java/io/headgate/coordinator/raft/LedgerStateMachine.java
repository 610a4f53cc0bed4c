package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.RowStore;
import io.headgate.coordinator.storage.Snapshots;
import io.headgate.core.Ledger;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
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
import org.jspecify.annotations.Nullable;

/**
 * Applies committed entries to the {@link Replica}, and keeps its rows and snapshots. Ratis's updater thread does all
 * of that; the thread that receives a snapshot calls {@link #pause}; this object's lock keeps the two apart.
 *
 * <p>Ratis skips an entry whose future fails, and only logs a failed snapshot. So every failure here halts the node.
 */
final class LedgerStateMachine extends BaseStateMachine {
    /** Spreads the writes out, so that a snapshot finds little left to do. */
    private static final int ENTRIES_PER_WRITE = 64;

    private final Replica replica;
    private final Path rowsFolder;
    private final ClientId proposer;
    private final Runnable onRoleChange;
    private final Consumer<Throwable> halt;
    private final Snapshots snapshots = new Snapshots();
    private final AtomicLong bytesSinceSnapshot = new AtomicLong();
    private @Nullable RowStore rows;
    private int entriesSinceWrite;

    LedgerStateMachine(
            Replica replica, Path rowsFolder, ClientId proposer, Runnable onRoleChange, Consumer<Throwable> halt) {
        this.replica = replica;
        this.rowsFolder = rowsFolder;
        this.proposer = proposer;
        this.onRoleChange = onRoleChange;
        this.halt = halt;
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
        if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
            getLifeCycle().transition(LifeCycle.State.PAUSED);
        }
    }

    @Override
    public synchronized void reinitialize() {
        try {
            snapshots.syncInstalled();
            restore();
        } catch (IOException | RuntimeException e) {
            throw halted(e);
        }
    }

    /** Ratis takes writes from anyone who can reach its port, and one that does not decode would halt every node. */
    @Override
    public TransactionContext startTransaction(RaftClientRequest request) throws IOException {
        TransactionContext transaction = super.startTransaction(request);
        return proposer.equals(request.getClientId())
                ? transaction
                : transaction.setException(new IOException("only the leader itself writes to this log"));
    }

    @Override
    public synchronized CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto logged = transaction.getLogEntry();
        StateMachineLogEntryProto content = logged.getStateMachineLogEntry();
        try {
            long callId = proposer.toByteString().equals(content.getClientId()) ? content.getCallId() : Replica.NONE;
            replica.apply(LogRecord.decode(content.getLogData(), logged.getIndex()), logged.getTerm(), callId);
            updateLastAppliedTermIndex(logged.getTerm(), logged.getIndex());
            bytesSinceSnapshot.addAndGet(logged.getSerializedSize());
            if (++entriesSinceWrite >= ENTRIES_PER_WRITE) {
                writeChanges();
            }
        } catch (IOException | RuntimeException e) {
            throw halted(e);
        }
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public synchronized long takeSnapshot() {
        if (getLifeCycleState() != LifeCycle.State.RUNNING) {
            // The leader's snapshot is replacing the folder.
            return RaftLog.INVALID_LOG_INDEX;
        }
        try {
            writeChanges();
            snapshots.take(Objects.requireNonNull(rows), getLastAppliedTermIndex());
        } catch (IOException | RuntimeException e) {
            throw halted(e);
        }
        bytesSinceSnapshot.set(0);
        return snapshots.latestIndex();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        halt.accept(cause);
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

    /** Ratis replays the log from the latest snapshot on, so that is the state to start from. */
    private void restore() throws IOException {
        getLifeCycle().transition(LifeCycle.State.STARTING);
        close();
        SnapshotInfo snapshot = snapshots.load();
        Ledger ledger = new Ledger();
        rows = RowStore.rebuild(rowsFolder, snapshot, ledger::restore);
        replica.replaceLedger(ledger);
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

    private IllegalStateException halted(Exception failure) {
        halt.accept(failure);
        return new IllegalStateException(failure);
    }
}
