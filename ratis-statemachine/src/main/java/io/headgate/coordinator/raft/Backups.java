package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.coordinator.storage.RowStore;
import io.headgate.coordinator.storage.UnreadableException;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.ClusterCalls.BackupCursor;
import io.headgate.protocol.ClusterCalls.BackupHead;
import io.headgate.protocol.ClusterCalls.BackupPage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The backups that operators are reading from this node. Each is a view of the rows, which keeps RocksDB from dropping
 * what has changed since, so few are kept and none for long. Any thread may call it, but not under the ledger's lock.
 */
public final class Backups {
    /** One more ends the one that has been idle longest. */
    private static final int MAX_OPEN = 4;

    private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private record Open(RowStore.View rows, long usedAtNanos) {}

    private final LedgerStateMachine machine;
    private final DataFolder folder;
    private final Consumer<Throwable> halt;

    /** The one that has been idle longest is first. This object's lock guards it. */
    private final Map<String, Open> open = new LinkedHashMap<>();

    Backups(LedgerStateMachine machine, DataFolder folder, Consumer<Throwable> halt) {
        this.machine = machine;
        this.folder = folder;
        this.halt = halt;
    }

    public BackupHead begin() {
        LedgerStateMachine.Moment moment = machine.moment();
        if (moment == null) {
            throw new AdminException(AdminException.Kind.UNAVAILABLE, "the leader is shutting down");
        }
        String id = UUID.randomUUID().toString();
        keep(id, moment.rows().join());
        return new BackupHead(id, String.valueOf(folder.cluster()), moment.index(), System.currentTimeMillis());
    }

    public BackupPage read(BackupCursor cursor) {
        try {
            return use(cursor.id()).page(cursor.after());
        } catch (CancellationException e) {
            throw ended();
        } catch (UnreadableException e) {
            halt.accept(e);
            throw ended();
        }
    }

    synchronized void closeIdle() {
        open.values().removeIf(backup -> {
            boolean ends = open.size() > MAX_OPEN || System.nanoTime() - backup.usedAtNanos() > MAX_IDLE_NANOS;
            if (ends) {
                backup.rows().close();
            }
            return ends;
        });
    }

    private synchronized void keep(String id, RowStore.View rows) {
        open.put(id, new Open(rows, System.nanoTime()));
        closeIdle();
    }

    private synchronized RowStore.View use(String id) {
        Open backup = open.remove(id);
        if (backup == null) {
            throw ended();
        }
        keep(id, backup.rows());
        return backup.rows();
    }

    private static AdminException ended() {
        return new AdminException(
                AdminException.Kind.NOT_FOUND,
                "the backup was cut short, by a change of leader, a pause of a minute or " + MAX_OPEN
                        + " newer ones: take it again");
    }
}
