package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.RaftFiles;
import io.headgate.model.Endpoint;
import io.headgate.tls.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;

/**
 * How one node runs Ratis.
 *
 * @param peers Raft addresses, as this node dials them. On a first start they are also the cluster's members
 * @param joins whether this node must never found a cluster
 * @param foundingGrace how long a majority on blank folders waits for the other members before it founds one
 * @param tls null if the members talk in the clear
 * @param snapshotEveryEntries a snapshot is taken after this many entries or this many bytes, whichever comes first
 * @param logSegmentBytes the log is cached and purged in files of this size
 */
public record RaftSettings(
        String id,
        Map<String, Endpoint> peers,
        boolean joins,
        Duration foundingGrace,
        @Nullable Tls tls,
        long snapshotEveryEntries,
        long snapshotEveryBytes,
        long logSegmentBytes) {
    public static final int MAX_MEMBERS = 5;

    private static final int MAX_ENTRY_BYTES = RaftFiles.MAX_ENTRY_BYTES;

    /** Leaves room for what Ratis wraps around a record. */
    static final int MAX_RECORD_BYTES = MAX_ENTRY_BYTES - 1024;

    /** Heartbeats go out at half of this, which leaves room for a round trip between continents. */
    static final Duration MIN_ELECTION_TIMEOUT = Duration.ofMillis(500);

    static final Duration MAX_ELECTION_TIMEOUT = Duration.ofSeconds(1);

    static final RaftGroupId GROUP = RaftGroupId.valueOf(RaftFiles.GROUP);

    /** How long a new member may be silent while it is sent the ledger. */
    private static final Duration JOINER_SILENCE = Duration.ofSeconds(10);

    private static final int CACHED_SEGMENTS = 2;
    private static final int SNAPSHOT_CHUNK_BYTES = 128 << 10;
    private static final int SNAPSHOT_CHUNKS_IN_FLIGHT = 32;
    private static final Duration SNAPSHOT_CHUNK_TIMEOUT = Duration.ofSeconds(8);

    public Endpoint address() {
        return Objects.requireNonNull(peers.get(id));
    }

    static List<RaftPeer> raftPeers(Map<String, Endpoint> addresses) {
        return addresses.entrySet().stream()
                .map(peer -> RaftPeer.newBuilder()
                        .setId(peer.getKey())
                        .setAddress(peer.getValue().toString())
                        .build())
                .toList();
    }

    /** A node that is {@code alone} need not wait for a leader before it elects itself. */
    RaftProperties properties(Path folder, boolean alone) {
        RaftProperties properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));
        setNetwork(properties);
        setElections(properties, alone);
        setLog(properties);
        return properties;
    }

    private void setNetwork(RaftProperties properties) {
        // Without a host, Ratis listens on every interface.
        GrpcConfigKeys.Server.setHost(properties, address().host());
        GrpcConfigKeys.Server.setPort(properties, address().port());
        // The default backs off to five seconds, for which a node that has restarted would get nothing. After a pause
        // shorter than the gap between heartbeats Ratis spins for the rest of it, so only a few are that short.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,4, 250ms," + Integer.MAX_VALUE);
        // Sending a snapshot to a follower that is down blocks for the product of these two, even if it comes back.
        // The default is 24 seconds.
        GrpcConfigKeys.Server.setInstallSnapshotRequestElementLimit(properties, SNAPSHOT_CHUNKS_IN_FLIGHT);
        GrpcConfigKeys.Server.setInstallSnapshotRequestTimeout(
                properties, time(SNAPSHOT_CHUNK_TIMEOUT.dividedBy(SNAPSHOT_CHUNKS_IN_FLIGHT)));
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(
                properties, SizeInBytes.valueOf(SNAPSHOT_CHUNK_BYTES));
        // Nothing is ever submitted twice.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, time(Duration.ofSeconds(1)));
    }

    private void setElections(RaftProperties properties, boolean alone) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, time(MIN_ELECTION_TIMEOUT));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, time(MAX_ELECTION_TIMEOUT));
        RaftServerConfigKeys.setStagingTimeout(properties, time(JOINER_SILENCE));
        if (alone) {
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, time(Duration.ofMillis(10)));
            RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, time(Duration.ofMillis(20)));
        }
        // By default a leader that lost its majority sits out for ten seconds, though only it may have the log to win.
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, time(Replica.MAX_COMMIT_WAIT));
        // By default a pause of a minute, such as a laptop's sleep, closes the server for good.
        RaftServerConfigKeys.setCloseThreshold(properties, time(Duration.ofDays(3650)));
    }

    private void setLog(RaftProperties properties) {
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, snapshotEveryEntries);
        // Otherwise a dead follower keeps the whole log on every disk.
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        // Otherwise each commit is followed by a second write, which the next entry waits behind.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(logSegmentBytes));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, CACHED_SEGMENTS);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(
                properties, SizeInBytes.valueOf(CACHED_SEGMENTS * logSegmentBytes));
        RaftServerConfigKeys.Log.setQueueByteLimit(properties, SizeInBytes.valueOf(4L * MAX_ENTRY_BYTES));
        RaftServerConfigKeys.Log.setWriteBufferSize(
                properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES + (long) Long.BYTES));
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
    }

    private static TimeDuration time(Duration duration) {
        return TimeDuration.valueOf(duration.toMillis(), TimeUnit.MILLISECONDS);
    }
}
