package io.headgate.coordinator.rpc;

import io.headgate.protocol.AdminException;
import io.headgate.protocol.LeaseService;
import io.headgate.protocol.MalformedException;
import io.headgate.protocol.Rpc;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One admin call that is answered here. gRPC calls it on one thread at a time, and the executor then replies. */
final class AdminCall<Q, A> extends ServerCall.Listener<byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminCall.class);

    private final ServerCall<byte[], byte[]> call;
    private final Rpc<Q, A> rpc;
    private final Function<Q, CompletableFuture<A>> operation;
    private final Executor executor;
    private final AtomicBoolean begun = new AtomicBoolean();

    AdminCall(
            ServerCall<byte[], byte[]> call,
            Rpc<Q, A> rpc,
            Function<Q, CompletableFuture<A>> operation,
            Executor executor,
            CallCaps caps) {
        this.call = call;
        this.rpc = rpc;
        this.operation = operation;
        this.executor = executor;
        call.request(1);
        CompletableFuture.delayedExecutor(caps.helloTimeout().toNanos(), TimeUnit.NANOSECONDS, executor)
                .execute(this::failUnlessBegun);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles failure.
    public void onMessage(byte[] bytes) {
        if (begun.compareAndSet(false, true)) {
            // The operation completes under the ledger's lock, which encoding a large reply must not hold.
            CompletableFuture.completedFuture(bytes)
                    .thenApply(rpc.request()::decode)
                    .thenCompose(operation)
                    .thenApplyAsync(rpc.reply()::encode, executor)
                    .whenCompleteAsync(this::reply, executor);
        }
    }

    @Override
    public void onHalfClose() {
        failUnlessBegun();
    }

    private void failUnlessBegun() {
        if (begun.compareAndSet(false, true)) {
            call.close(Calls.invalid("the call has no request"), new Metadata());
        }
    }

    private void reply(byte[] reply, @Nullable Throwable failure) {
        if (failure != null) {
            call.close(
                    statusOf(
                            failure instanceof CompletionException && failure.getCause() != null
                                    ? failure.getCause()
                                    : failure),
                    new Metadata());
        } else if (reply.length > LeaseService.MAX_MESSAGE_BYTES) {
            call.close(
                    Calls.invalid(
                            "the answer is over " + (LeaseService.MAX_MESSAGE_BYTES >> 20) + " MiB: ask for less"),
                    new Metadata());
        } else {
            call.sendHeaders(new Metadata());
            call.sendMessage(reply);
            call.close(Status.OK, new Metadata());
        }
    }

    private Status statusOf(Throwable failure) {
        if (failure instanceof AdminException refusal) {
            return Status.fromCodeValue(refusal.kind().code().value()).withDescription(refusal.getMessage());
        }
        if (failure instanceof MalformedException) {
            return Calls.invalid(String.valueOf(failure.getMessage()));
        }
        LOG.error("{} failed", rpc.name(), failure);
        return Status.UNKNOWN.withDescription("the coordinator failed; see its log");
    }
}
