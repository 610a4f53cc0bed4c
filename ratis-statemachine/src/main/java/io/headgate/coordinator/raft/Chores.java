package io.headgate.coordinator.raft;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.server.RaftServer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Upkeep that Ratis does not do itself. It may block for seconds, so it has a thread of its own. */
final class Chores implements Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);
    private static final long REDIAL_AFTER_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** Longer than a follower takes to sync a snapshot that it has received. */
    private static final long SILENT_FOLLOWER_MILLIS = 5_000;

    private static final long SNAPSHOT_TIMEOUT_MILLIS = 60_000;

    private final RaftServer.Division division;
    private final LedgerStateMachine machine;
    private final long snapshotEveryBytes;
    private final ClientId client = ClientId.randomId();
    private CompletableFuture<?> snapshot = CompletableFuture.completedFuture(null);
    private long settledAtNanos = System.nanoTime();
    private long followersRedialedAtNanos = System.nanoTime();
    private long callId;

    Chores(RaftServer.Division division, LedgerStateMachine machine, long snapshotEveryBytes) {
        this.division = division;
        this.machine = machine;
        this.snapshotEveryBytes = snapshotEveryBytes;
    }

    @Override
    public void run() {
        try {
            snapshotIfLogIsLarge();
            redialIfLeaderless();
            redialSilentFollowers();
        } catch (RuntimeException e) {
            LOG.debug("a chore failed, and will be tried again", e);
        }
    }

    /** Ratis counts only entries, and each may have megabytes. */
    private void snapshotIfLogIsLarge() {
        if (machine.bytesSinceSnapshot() >= snapshotEveryBytes && snapshot.isDone()) {
            snapshot = division.getRaftServer()
                    .snapshotManagementAsync(SnapshotManagementRequest.newCreate(
                            client, division.getId(), RaftSettings.GROUP, ++callId, SNAPSHOT_TIMEOUT_MILLIS, 1));
        }
    }

    /** After a long outage gRPC waits up to two minutes to dial a peer again, and Ratis's votes wait with it. */
    private void redialIfLeaderless() {
        if (division.getInfo().getLeaderId() != null) {
            settledAtNanos = System.nanoTime();
        } else if (System.nanoTime() - settledAtNanos > REDIAL_AFTER_NANOS) {
            for (RaftPeer peer : division.getGroup().getPeers()) {
                if (!peer.getId().equals(division.getId())) {
                    redial(peer.getId());
                }
            }
            settledAtNanos = System.nanoTime();
        }
    }

    /** Ratis keeps a connection that lost its packets in a partition, and TCP takes up to two minutes to try it again. */
    private void redialSilentFollowers() {
        if (!division.getInfo().isLeader()
                || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - followersRedialedAtNanos)
                        < SILENT_FOLLOWER_MILLIS) {
            return;
        }
        for (ServerRpcProto follower :
                division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList()) {
            if (follower.getLastRpcElapsedTimeMs() > SILENT_FOLLOWER_MILLIS) {
                redial(RaftPeerId.valueOf(follower.getId().getId()));
                followersRedialedAtNanos = System.nanoTime();
            }
        }
    }

    private void redial(RaftPeerId peer) {
        division.getRaftServer().getServerRpc().handleException(peer, new IOException("no answer"), true);
    }
}
