package io.headgate.agent.server.envoy;

import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Calls in which the client sends one message. gRPC would buffer any number of unfinished messages for any time, so this
 * bounds both. Any thread may call it.
 */
final class OneMessageCalls {
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream instanceof KnownLength ? stream.readNBytes(stream.available()) : stream.readAllBytes();
            } catch (IOException e) {
                throw Status.INVALID_ARGUMENT
                        .withDescription("the message cannot be read")
                        .asRuntimeException();
            }
        }
    };

    /** One call. Its listener runs on an event loop, and any thread may answer it; the first ending wins. */
    abstract static class Exchange extends ServerCall.Listener<byte[]> {
        private final ServerCall<byte[], byte[]> call;
        private final long startNanos = System.nanoTime();
        private @Nullable OneMessageCalls waitingIn;
        private boolean begun;
        private boolean ended;

        Exchange(ServerCall<byte[], byte[]> call) {
            this.call = call;
        }

        abstract void receive(byte[] message);

        @Override
        public final void onMessage(byte[] message) {
            if (stopWaiting()) {
                receive(message);
            }
        }

        @Override
        public final void onHalfClose() {
            if (stopWaiting()) {
                end(Status.INVALID_ARGUMENT.withDescription("the call has no message"));
            }
        }

        @Override
        public final synchronized void onCancel() {
            stopWaiting();
            ended = true;
        }

        final synchronized boolean hasEnded() {
            return ended;
        }

        final synchronized void send(byte[] message) {
            if (!ended) {
                if (!begun) {
                    begun = true;
                    call.sendHeaders(new Metadata());
                }
                call.sendMessage(message);
            }
        }

        /** Returns false if the call had already ended. */
        final synchronized boolean answer(byte[] message) {
            send(message);
            return end(Status.OK);
        }

        final synchronized boolean end(Status status) {
            if (ended) {
                return false;
            }
            ended = true;
            call.close(status, new Metadata());
            return true;
        }

        private synchronized boolean stopWaiting() {
            OneMessageCalls calls = waitingIn;
            waitingIn = null;
            return calls != null && calls.unread.remove(this);
        }
    }

    private final Set<Exchange> unread = ConcurrentHashMap.newKeySet();
    private final int maxUnread;

    OneMessageCalls(int maxUnread) {
        this.maxUnread = maxUnread;
    }

    static MethodDescriptor<byte[], byte[]> method(String service, String name, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(service, name))
                .setType(type)
                .build();
    }

    /** Asks for the call's message. Returns false if too many calls have yet to send theirs. */
    boolean read(Exchange exchange) {
        if (unread.size() >= maxUnread) {
            return false;
        }
        exchange.waitingIn = this;
        unread.add(exchange);
        exchange.call.request(1);
        return true;
    }

    void endSilent(Duration timeout) {
        long now = System.nanoTime();
        for (Exchange exchange : unread) {
            if (now - exchange.startNanos > timeout.toNanos() && exchange.stopWaiting()) {
                exchange.end(Status.DEADLINE_EXCEEDED.withDescription("the message did not arrive in time"));
            }
        }
    }
}
