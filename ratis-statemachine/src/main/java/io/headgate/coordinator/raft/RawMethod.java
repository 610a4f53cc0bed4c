package io.headgate.coordinator.raft;

import io.headgate.protocol.Rpc;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;

/** Calls are served as bytes: a follower then forwards without decoding, and a malformed message gets a clear error. */
public final class RawMethod {
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream message) {
            try {
                return message.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };

    private RawMethod() {}

    public static MethodDescriptor<byte[], byte[]> of(Rpc<?, ?> rpc) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setFullMethodName(rpc.name())
                .setType(MethodDescriptor.MethodType.valueOf(rpc.type().name()))
                .build();
    }

    /** Makes a unary call. It fails with gRPC's own exception. */
    public static CompletableFuture<byte[]> call(ClientCall<byte[], byte[]> call, byte[] request) {
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        ClientCalls.asyncUnaryCall(call, request, new StreamObserver<>() {
            @Override
            public void onNext(byte[] bytes) {
                reply.complete(bytes);
            }

            @Override
            public void onError(Throwable failure) {
                reply.completeExceptionally(failure);
            }

            @Override
            public void onCompleted() {}
        });
        return reply;
    }
}
