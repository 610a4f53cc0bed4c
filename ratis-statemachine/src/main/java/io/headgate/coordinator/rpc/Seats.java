package io.headgate.coordinator.rpc;

import io.headgate.protocol.AdminException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;

/** Caps the open calls of one kind. Any thread may call it. */
final class Seats {
    private final int capacity;
    private final String kind;
    private final Semaphore free;

    Seats(int capacity, String kind) {
        this.capacity = capacity;
        this.kind = kind;
        this.free = new Semaphore(capacity);
    }

    int taken() {
        return capacity - free.availablePermits();
    }

    /** As {@link #admit}, for a call that did not come over gRPC. */
    <T> CompletableFuture<T> run(Supplier<CompletableFuture<T>> start) {
        if (!free.tryAcquire()) {
            return CompletableFuture.failedFuture(new AdminException(AdminException.Kind.UNAVAILABLE, full()));
        }
        return CompletableFuture.completedFuture(start)
                .thenCompose(Supplier::get)
                .whenComplete((reply, failure) -> free.release());
    }

    private String full() {
        return "this coordinator takes at most " + capacity + " " + kind;
    }

    /** Starts the call if there is room for it, and otherwise refuses it. */
    ServerCall.Listener<byte[]> admit(ServerCall<byte[], byte[]> call, Supplier<ServerCall.Listener<byte[]>> start) {
        if (!free.tryAcquire()) {
            return Calls.refuse(call, full());
        }
        ServerCall.Listener<byte[]> started;
        try {
            started = start.get();
        } catch (RuntimeException e) {
            free.release();
            throw e;
        }
        // gRPC ends every call with exactly one of these two.
        return new SimpleForwardingServerCallListener<>(started) {
            @Override
            public void onComplete() {
                free.release();
                super.onComplete();
            }

            @Override
            public void onCancel() {
                free.release();
                super.onCancel();
            }
        };
    }
}
