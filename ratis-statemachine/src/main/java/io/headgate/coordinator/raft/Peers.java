package io.headgate.coordinator.raft;

import io.headgate.model.Endpoint;
import io.headgate.protocol.PeerReport;
import io.netty.handler.ssl.NotSslRecordException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.jspecify.annotations.Nullable;

/**
 * Where the other coordinators are, and what they say of themselves. Like Ratis, it keeps the first address that it
 * learns for an id, and those of {@code --peers} come first. Any thread may call it.
 */
final class Peers {
    private static final long ANSWER_MILLIS = 2_000;
    private static final MethodDescriptor<byte[], byte[]> REPORT = RawMethod.of(PeerReport.RPC);

    private final String self;
    private final PeerLinks links;
    private final Map<String, Endpoint> addresses;

    Peers(RaftSettings settings, PeerLinks links) {
        this.self = settings.id();
        this.links = links;
        this.addresses = new ConcurrentHashMap<>(settings.peers());
    }

    /** {@code report} gives null while this node has nothing to say. */
    static ServerServiceDefinition service(Supplier<@Nullable PeerReport> report) {
        return ServerServiceDefinition.builder(REPORT.getServiceName())
                .addMethod(REPORT, ServerCalls.asyncUnaryCall((nothing, reply) -> {
                    PeerReport own = report.get();
                    if (own == null) {
                        reply.onError(Status.UNAVAILABLE.asException());
                    } else {
                        reply.onNext(PeerReport.RPC.reply().encode(own));
                        reply.onCompleted();
                    }
                }))
                .build();
    }

    static List<PeerReport.Peer> listed(Map<String, Endpoint> addresses) {
        return addresses.entrySet().stream()
                .map(peer -> new PeerReport.Peer(peer.getKey(), peer.getValue().toString()))
                .toList();
    }

    Map<String, Endpoint> known() {
        return new TreeMap<>(addresses);
    }

    @Nullable
    Endpoint addressOf(String id) {
        return addresses.get(id);
    }

    /** Returns the address that counts. */
    Endpoint learn(String id, String address) {
        return addresses.computeIfAbsent(id, unused -> Endpoint.parse(address));
    }

    /** The reports of those that answer in time, and under that id. It leaves this node out. */
    Map<String, PeerReport> poll(Collection<String> ids) {
        Map<String, CompletableFuture<PeerReport>> asked = new TreeMap<>();
        for (String id : ids) {
            Endpoint address = addresses.get(id);
            if (address != null && !id.equals(self)) {
                asked.put(id, ask(address));
            }
        }
        Map<String, PeerReport> reports = new TreeMap<>();
        asked.forEach((id, answer) -> answer.handle((report, failure) -> Optional.ofNullable(report))
                .join()
                .filter(report -> report.id().equals(id))
                .ifPresent(report -> reports.put(id, report)));
        return reports;
    }

    /** It completes within two seconds. */
    CompletableFuture<PeerReport> ask(Endpoint address) {
        ManagedChannel channel = links.channelTo(address).build();
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(ANSWER_MILLIS, TimeUnit.MILLISECONDS);
        return RawMethod.call(channel.newCall(REPORT, options), new byte[0])
                .whenComplete((reply, failure) -> channel.shutdownNow())
                .thenApply(PeerReport.RPC.reply()::decode);
    }

    /** Why a handshake failed, or null if the failure was not one of TLS. */
    static @Nullable String tlsProblem(@Nullable Throwable failure) {
        if (failure instanceof NotSslRecordException) {
            return "it does not use TLS";
        }
        if (failure instanceof SSLException) {
            return failure.getMessage();
        }
        return failure == null ? null : tlsProblem(failure.getCause());
    }
}
