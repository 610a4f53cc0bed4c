package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.eventually;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.Dialer;
import io.headgate.protocol.LeaseService;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** One stream to a coordinator, driven by hand. */
final class TestAgent implements AutoCloseable {
    final List<LeaderMessage.Update> updates = new CopyOnWriteArrayList<>();

    private final CompletableFuture<Status> ended = new CompletableFuture<>();
    private final ManagedChannel channel;
    private final ClientCall<byte[], LeaderMessage> call;

    private TestAgent(Coordinator node, Dialer dialer) {
        channel = dialer.channelTo(node.listenAddress())
                .flowControlWindow(64 << 10)
                .build();
        call = channel.newCall(
                LeaseService.HOLD.toBuilder(new Bytes(), LeaseService.HOLD.getResponseMarshaller())
                        .build(),
                CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(LeaderMessage message) {
                        updates.add((LeaderMessage.Update) message);
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        ended.complete(status);
                    }
                },
                new Metadata());
    }

    static TestAgent dial(Coordinator node) {
        return dial(node, Dialer.PLAIN);
    }

    static TestAgent dial(Coordinator node, Dialer dialer) {
        return new TestAgent(node, dialer).read();
    }

    static TestAgent dialWithoutReading(Coordinator node) {
        return new TestAgent(node, Dialer.PLAIN);
    }

    /** Joins as a new holder, trying again while there is no leader, and waits until it has its standing leases. */
    static TestAgent join(Coordinator node, long nonce) {
        return join(node, nonce, Dialer.PLAIN);
    }

    static TestAgent join(Coordinator node, long nonce, Dialer dialer) {
        return greet(node, dialer, hello(nonce));
    }

    static AgentMessage.Hello hello(long nonce) {
        return new AgentMessage.Hello(nonce, 0, "eu", "agent-" + nonce, 0, 1);
    }

    /** Carries on from the last event received, on a new stream. */
    TestAgent resumeAt(Coordinator node) {
        return greet(
                node,
                Dialer.PLAIN,
                new AgentMessage.Hello(last().nonce(), last().holderId(), "eu", "resumed", appliedSequence(), 1));
    }

    private static TestAgent greet(Coordinator node, Dialer dialer, AgentMessage.Hello hello) {
        return eventually()
                .until(
                        () -> {
                            TestAgent agent = dial(node, dialer).send(hello);
                            eventually().until(() -> agent.ended.isDone() || agent.isSettled());
                            if (!agent.isSettled()) {
                                agent.close();
                            }
                            return agent;
                        },
                        TestAgent::isSettled);
    }

    TestAgent read() {
        call.request(Integer.MAX_VALUE);
        return this;
    }

    TestAgent send(AgentMessage message) {
        return send(LeaseService.HOLD_RPC.request().encode(message));
    }

    TestAgent send(byte[] bytes) {
        call.sendMessage(bytes);
        return this;
    }

    /** Sends a heartbeat, and waits for the ledger to answer it. */
    void heartbeat(long sentAtNanos) {
        int before = events().size();
        send(new AgentMessage.Report(
                last().holderId(), appliedSequence(), new Heartbeat(sentAtNanos, 0), List.of(), List.of(), false));
        eventually()
                .until(() -> events().stream()
                        .skip(before)
                        .anyMatch(event -> event instanceof Event.Renewed || event instanceof Event.Stamped));
    }

    void leave() {
        send(new AgentMessage.Report(last().holderId(), appliedSequence(), null, List.of(), List.of(), true));
        call.halfClose();
    }

    List<Event> events() {
        return updates.stream().flatMap(update -> update.events().stream()).toList();
    }

    LeaderMessage.Update last() {
        return updates.get(updates.size() - 1);
    }

    long appliedSequence() {
        LeaderMessage.Update last = last();
        return last.firstSequence() + last.events().size() - 1;
    }

    Status awaitEnd() {
        eventually().until(ended::isDone);
        return ended.join();
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private boolean isSettled() {
        return updates.stream().anyMatch(LeaderMessage.Update::settled);
    }

    static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] bytes) {
            return new ByteArrayInputStream(bytes);
        }

        @Override
        public byte[] parse(InputStream stream) {
            throw new UnsupportedOperationException("only requests are raw");
        }
    }
}
