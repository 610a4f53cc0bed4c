package io.headgate.agent;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.headgate.model.Endpoint;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.Dialer;
import io.headgate.protocol.LeaseService;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One stream to one coordinator, on a connection of its own. A reused connection would bring gRPC's long back-off, and
 * would pin us to one back end of a load balancer.
 *
 * <p>The control thread calls every method. The network thread only fills the inbox and sets the two volatile fields,
 * so whatever arrives after the stream is dropped goes nowhere.
 */
final class LimiterStream {
    /** Messages received but not yet applied. Past this, flow control holds the coordinator back. */
    static final int MAX_INBOX_MESSAGES = 8;

    /** Messages, returns and demands handed to a connection that is not taking them. */
    static final int MAX_UNSENT_ITEMS = 100_000;

    private final ManagedChannel channel;
    private final ClientCall<AgentMessage, LeaderMessage> call;
    private final Queue<LeaderMessage> inbox = new ConcurrentLinkedQueue<>();
    private volatile boolean opened;
    private volatile @Nullable Status end;
    private int unsentItems;

    LimiterStream(Endpoint coordinator, Dialer dialer, EventLoopGroup network, Runnable wake) {
        channel = dialer.channelTo(coordinator)
                .eventLoopGroup(network)
                .channelType(NioSocketChannel.class)
                .directExecutor()
                .proxyDetector(address -> null)
                .build();
        call = channel.newCall(LeaseService.HOLD, CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onReady() {
                        if (!opened) {
                            opened = true;
                            wake.run();
                        }
                    }

                    @Override
                    public void onMessage(LeaderMessage message) {
                        inbox.add(message);
                        wake.run();
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        end = status;
                        wake.run();
                    }
                },
                new Metadata());
        call.request(MAX_INBOX_MESSAGES);
    }

    boolean hasOpened() {
        return opened;
    }

    /** How the stream ended, once it has and every message before its end has been taken. */
    @Nullable
    Status end() {
        Status status = end;
        return inbox.isEmpty() ? status : null;
    }

    @Nullable
    LeaderMessage poll() {
        LeaderMessage message = inbox.poll();
        if (message != null) {
            call.request(1);
        }
        return message;
    }

    /** Returns false, and sends nothing, if the coordinator has stopped reading. */
    boolean send(AgentMessage message) {
        unsentItems = call.isReady() ? 0 : unsentItems + items(message);
        if (unsentItems > MAX_UNSENT_ITEMS) {
            return false;
        }
        call.sendMessage(message);
        return true;
    }

    void halfClose() {
        call.halfClose();
    }

    void drop() {
        channel.shutdownNow();
    }

    private static int items(AgentMessage message) {
        return message instanceof AgentMessage.Report report
                ? 1 + report.returns().size() + report.demands().size()
                : 1;
    }
}
