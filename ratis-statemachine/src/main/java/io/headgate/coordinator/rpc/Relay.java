package io.headgate.coordinator.rpc;

import java.util.function.Consumer;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Carries one call to the leader and its answers back. Each side is read only as fast as the other takes it, so
 * nothing queues here. This object's lock guards both calls.
 */
final class Relay extends ServerCall.Listener<byte[]> {
    private final ServerCall<byte[], byte[]> caller;
    private final ClientCall<byte[], byte[]> leader;
    private final Consumer<Relay> onEnd;
    private boolean awaitingLeaderReady;
    private boolean awaitingCallerReady;
    private boolean halfClosed;
    private boolean ended;

    Relay(ServerCall<byte[], byte[]> caller, ManagedChannel channel, Consumer<Relay> onEnd) {
        this.caller = caller;
        this.leader = channel.newCall(caller.getMethodDescriptor(), CallOptions.DEFAULT);
        this.onEnd = onEnd;
    }

    synchronized void start(Metadata headers) {
        if (!ended) {
            leader.start(new FromLeader(), headers);
            leader.request(1);
            caller.request(1);
        }
    }

    synchronized void abandon(String reason) {
        end(Status.UNAVAILABLE.withDescription(reason), new Metadata());
    }

    @Override
    public synchronized void onMessage(byte[] message) {
        if (ended) {
            return;
        }
        leader.sendMessage(message);
        if (isUnary()) {
            halfCloseOnce();
        } else if (leader.isReady()) {
            caller.request(1);
        } else {
            awaitingLeaderReady = true;
        }
    }

    @Override
    public synchronized void onHalfClose() {
        halfCloseOnce();
    }

    @Override
    public synchronized void onReady() {
        if (awaitingCallerReady && !ended) {
            awaitingCallerReady = false;
            leader.request(1);
        }
    }

    @Override
    public void onCancel() {
        abandon("the caller has gone");
    }

    /** gRPC never calls a unary call ready, so its one message each way is passed on without asking. */
    private boolean isUnary() {
        return caller.getMethodDescriptor().getType() == MethodDescriptor.MethodType.UNARY;
    }

    private void halfCloseOnce() {
        if (!ended && !halfClosed) {
            halfClosed = true;
            leader.halfClose();
        }
    }

    private void end(Status status, Metadata trailers) {
        if (!ended) {
            ended = true;
            leader.cancel(status.getDescription(), status.asException());
            caller.close(status, trailers);
            onEnd.accept(this);
        }
    }

    private final class FromLeader extends ClientCall.Listener<byte[]> {
        @Override
        public void onHeaders(Metadata headers) {
            synchronized (Relay.this) {
                if (!ended) {
                    caller.sendHeaders(new Metadata());
                }
            }
        }

        @Override
        public void onMessage(byte[] message) {
            synchronized (Relay.this) {
                if (ended) {
                    return;
                }
                caller.sendMessage(message);
                awaitingCallerReady = !isUnary() && !caller.isReady();
                if (!awaitingCallerReady) {
                    leader.request(1);
                }
            }
        }

        @Override
        public void onReady() {
            synchronized (Relay.this) {
                if (awaitingLeaderReady && !ended) {
                    awaitingLeaderReady = false;
                    caller.request(1);
                }
            }
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            synchronized (Relay.this) {
                end(Calls.fromLeader(status), trailers);
            }
        }
    }
}
