package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.AgentLink;
import io.headgate.coordinator.raft.Term;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.LeaseService;
import io.headgate.protocol.MalformedException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * One agent's stream on the leader. gRPC calls the listener's methods one at a time, and the term calls the link's
 * under its lock. This object's lock guards the call and the queue, and is never held while calling the term.
 */
final class AgentStream extends ServerCall.Listener<byte[]> implements AgentLink {
    private final ServerCall<byte[], byte[]> call;
    private final Term term;
    private final Executor executor;
    private final long maxUnsentBytes;
    private final Queue<byte[]> unsent = new ArrayDeque<>();
    private long unsentBytes;
    private boolean closed;
    private boolean leaving;
    private volatile boolean greeted;

    private AgentStream(ServerCall<byte[], byte[]> call, Term term, Executor executor, long maxUnsentBytes) {
        this.call = call;
        this.term = term;
        this.executor = executor;
        this.maxUnsentBytes = maxUnsentBytes;
    }

    static AgentStream open(ServerCall<byte[], byte[]> call, Term term, Executor executor, CallCaps caps) {
        AgentStream stream = new AgentStream(call, term, executor, caps.maxUnsentBytes());
        call.sendHeaders(new Metadata());
        call.request(1);
        term.connected(stream);
        CompletableFuture.delayedExecutor(caps.helloTimeout().toNanos(), TimeUnit.NANOSECONDS, executor)
                .execute(() -> {
                    if (!stream.greeted) {
                        stream.end(Status.DEADLINE_EXCEEDED.withDescription("the agent sent no hello"));
                    }
                });
        return stream;
    }

    @Override
    public void onMessage(byte[] bytes) {
        try {
            AgentMessage message = LeaseService.HOLD_RPC.request().decode(bytes);
            if (message instanceof AgentMessage.Hello) {
                greeted = true;
            }
            leaving |= message instanceof AgentMessage.Report report && report.leaving();
            term.receive(this, message);
            call.request(1);
        } catch (MalformedException e) {
            end(Calls.invalid(String.valueOf(e.getMessage())));
        }
    }

    @Override
    public void onHalfClose() {
        // The leader closes a leaving agent's stream itself, which tells it that its leases are back.
        if (!leaving) {
            close();
        }
    }

    @Override
    public synchronized void onReady() {
        while (!closed && !unsent.isEmpty() && call.isReady()) {
            unsentBytes -= unsent.element().length;
            call.sendMessage(unsent.remove());
        }
    }

    @Override
    public void onCancel() {
        end(Status.CANCELLED);
    }

    @Override
    public synchronized void send(LeaderMessage message) {
        if (closed) {
            return;
        }
        byte[] bytes = LeaseService.HOLD_RPC.reply().encode(message);
        unsent.add(bytes);
        unsentBytes += bytes.length;
        onReady();
        if (unsentBytes > maxUnsentBytes) {
            end(Status.RESOURCE_EXHAUSTED.withDescription("the agent is not reading its stream"));
        }
    }

    /** What has been sent still arrives: it may be a dismissal. */
    @Override
    public synchronized void close() {
        unsent.forEach(call::sendMessage);
        end(Status.OK);
    }

    @Override
    public void abandon(String reason) {
        end(Status.UNAVAILABLE.withDescription(reason));
    }

    private synchronized void end(Status status) {
        if (closed) {
            return;
        }
        closed = true;
        unsent.clear();
        call.close(status, new Metadata());
        // Not from here, since the leader may be in the middle of a step. Nor on completion, which an agent that has
        // stopped reading puts off for as long as it likes.
        executor.execute(() -> term.disconnected(this));
    }
}
