package io.headgate.coordinator.rpc;

import io.headgate.coordinator.raft.AgentLink;
import io.headgate.coordinator.raft.Term;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.access.Role;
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
import org.jspecify.annotations.Nullable;

/**
 * One agent's stream on the leader. gRPC calls the listener's methods one at a time, and the term calls the link's
 * under its lock. This object's lock guards the call and the queue, and is never held while calling the term.
 */
final class AgentStream extends ServerCall.Listener<byte[]> implements AgentLink {
    /** An agent whose token is revoked must stop hearing, even if it never speaks again. */
    private static final long CHECK_TOKEN_EVERY_MILLIS = 1_000;

    private final ServerCall<byte[], byte[]> call;
    private final Term term;
    private final Credential credential;
    private final Executor executor;
    private final long maxUnsentBytes;
    private final Queue<byte[]> unsent = new ArrayDeque<>();
    private long unsentBytes;
    private boolean closed;
    private boolean leaving;
    private volatile boolean greeted;

    private AgentStream(
            ServerCall<byte[], byte[]> call, Term term, Credential credential, Executor executor, long maxUnsentBytes) {
        this.call = call;
        this.term = term;
        this.credential = credential;
        this.executor = executor;
        this.maxUnsentBytes = maxUnsentBytes;
    }

    static AgentStream open(
            ServerCall<byte[], byte[]> call, Term term, Credential credential, Executor executor, CallCaps caps) {
        AgentStream stream = new AgentStream(call, term, credential, executor, caps.maxUnsentBytes());
        if (!stream.staysAuthorized(null)) {
            return stream;
        }
        if (credential instanceof Credential.Token) {
            stream.checkTokenLater();
        }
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
            if (!staysAuthorized(message instanceof AgentMessage.Hello hello ? hello.region() : null)) {
                return;
            }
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

    private synchronized void checkTokenLater() {
        if (!closed) {
            CompletableFuture.delayedExecutor(CHECK_TOKEN_EVERY_MILLIS, TimeUnit.MILLISECONDS, executor)
                    .execute(() -> {
                        if (staysAuthorized(null)) {
                            checkTokenLater();
                        }
                    });
        }
    }

    /** Ends the stream unless its credential is an agent's, and for the region if one is given. */
    private boolean staysAuthorized(@Nullable String region) {
        if (credential instanceof Credential.Trusted) {
            return true;
        }
        Identity identity = term.identify(credential).orElse(null);
        if (identity == null) {
            end(Calls.unauthenticated(credential));
        } else if (identity.role() != Role.AGENT) {
            end(Status.PERMISSION_DENIED.withDescription(identity.name() + " does not have the role agent"));
        } else if (region != null && !region.equals(identity.subject())) {
            end(Status.PERMISSION_DENIED.withDescription(
                    identity.name() + " is an agent of " + identity.subject() + ", not of " + region));
        } else {
            return true;
        }
        return false;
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
