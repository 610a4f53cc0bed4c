package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.core.Ledger;
import io.headgate.model.Endpoint;
import java.io.IOException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.com.google.protobuf.Empty;
import org.apache.ratis.thirdparty.com.google.protobuf.StringValue;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.protobuf.ProtoUtils;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.NotSslRecordException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks peers which cluster their ledger belongs to. Raft takes two logs that agree on a term and an index for the same
 * log, so the folder of another cluster with the same member ids would diverge unseen, or win and replace the ledger.
 * One thread at a time may check.
 */
final class ClusterCheck {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterCheck.class);
    private static final long EXPLAIN_EVERY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long ANSWER_MILLIS = 2_000;
    private static final String SERVICE = "headgate.v1.Peers";

    /** The answer is empty from a node that holds no ledger yet. */
    private static final MethodDescriptor<Empty, StringValue> CLUSTER = MethodDescriptor.newBuilder(
                    ProtoUtils.marshaller(Empty.getDefaultInstance()),
                    ProtoUtils.marshaller(StringValue.getDefaultInstance()))
            .setFullMethodName(SERVICE + "/Cluster")
            .setType(MethodDescriptor.MethodType.UNARY)
            .build();

    private final RaftSettings settings;
    private final DataFolder folder;
    private final PeerLinks links;
    private final Map<String, String> problems = new HashMap<>();
    private long quietSinceNanos = System.nanoTime();
    private @Nullable String confirmedLeader;
    private long confirmedEpoch;

    ClusterCheck(RaftSettings settings, DataFolder folder, PeerLinks links) {
        this.links = links;
        this.settings = settings;
        this.folder = folder;
    }

    /** A name for the ledger's cluster, once it is founded. It is stored, so it must never change. No key has it. */
    static @Nullable String clusterOf(Ledger ledger) {
        return ledger.digest()
                .map(digest -> HexFormat.of().toHexDigits(digest.combine(0, 0)))
                .orElse(null);
    }

    ServerServiceDefinition service() {
        return ServerServiceDefinition.builder(SERVICE)
                .addMethod(CLUSTER, ServerCalls.asyncUnaryCall((nothing, reply) -> {
                    reply.onNext(StringValue.of(Objects.requireNonNullElse(folder.cluster(), "")));
                    reply.onCompleted();
                }))
                .build();
    }

    /** Throws if the first peer that knows its cluster is of another. */
    void checkPeers() throws IOException {
        for (String peer : settings.peers().keySet()) {
            if (confirm(peer)) {
                return;
            }
        }
    }

    /** Throws if the leader is of another cluster. It is asked until it has answered once in this epoch. */
    void checkLeader(String leader, long epoch) throws IOException {
        quietSinceNanos = System.nanoTime();
        if (!(leader.equals(confirmedLeader) && epoch == confirmedEpoch) && confirm(leader)) {
            confirmedLeader = leader;
            confirmedEpoch = epoch;
        }
    }

    /**
     * Logs each member, this one included, with which a handshake fails. Ratis would only go on holding elections.
     * Call it whenever there is no leader: it does nothing for the first few seconds, and then only now and then.
     */
    void explainLackOfLeader() {
        if (settings.tls() == null || System.nanoTime() - quietSinceNanos < EXPLAIN_EVERY_NANOS) {
            return;
        }
        settings.peers().forEach((peer, address) -> {
            try {
                ask(address);
                problems.remove(peer);
            } catch (StatusRuntimeException e) {
                String problem = tlsProblem(e);
                if (problem != null && !problem.equals(problems.put(peer, problem))) {
                    LOG.warn("TLS to {} at {} fails: {}", peer, address, problem);
                }
            }
        });
        quietSinceNanos = System.nanoTime();
    }

    private static @Nullable String tlsProblem(@Nullable Throwable failure) {
        if (failure instanceof NotSslRecordException) {
            return "it does not use TLS";
        }
        if (failure instanceof SSLException) {
            return failure.getMessage();
        }
        return failure == null ? null : tlsProblem(failure.getCause());
    }

    /** Returns false if there is nothing to compare yet. */
    private boolean confirm(String peer) throws IOException {
        Endpoint address = settings.peers().get(peer);
        if (folder.cluster() == null || address == null || peer.equals(settings.id())) {
            return false;
        }
        String theirs;
        try {
            theirs = ask(address);
        } catch (StatusRuntimeException e) {
            // A peer that is down must not keep this node from starting.
            return false;
        }
        if (!theirs.isEmpty() && !theirs.equals(folder.cluster())) {
            throw folder.otherCluster(peer + " at " + address, theirs);
        }
        return !theirs.isEmpty();
    }

    private String ask(Endpoint address) {
        ManagedChannel channel = links.channelTo(address).build();
        try {
            return ClientCalls.blockingUnaryCall(
                            channel,
                            CLUSTER,
                            CallOptions.DEFAULT.withDeadlineAfter(ANSWER_MILLIS, TimeUnit.MILLISECONDS),
                            Empty.getDefaultInstance())
                    .getValue();
        } finally {
            channel.shutdownNow();
        }
    }
}
