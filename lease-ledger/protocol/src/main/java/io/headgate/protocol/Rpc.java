package io.headgate.protocol;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** One gRPC method: its full name, and the codecs of its requests and replies. */
public record Rpc<Q, A>(String name, MethodType type, Codec<Q> request, Codec<A> reply) {
    /** A trailer on UNAVAILABLE: no leader took the call, so it changed nothing. */
    public static final Metadata.Key<String> NOT_STARTED =
            Metadata.Key.of("headgate-not-started", Metadata.ASCII_STRING_MARSHALLER);

    /** The method over the model's types. A malformed message fails the call. */
    public MethodDescriptor<Q, A> descriptor() {
        return MethodDescriptor.newBuilder(new ModelMarshaller<>(request), new ModelMarshaller<>(reply))
                .setFullMethodName(name)
                .setType(type)
                .build();
    }

    private record ModelMarshaller<T>(Codec<T> codec) implements MethodDescriptor.Marshaller<T> {
        @Override
        public InputStream stream(T value) {
            return new ByteArrayInputStream(codec.encode(value));
        }

        @Override
        public T parse(InputStream stream) {
            try {
                return codec.decode(stream.readAllBytes());
            } catch (IOException | MalformedException e) {
                throw Status.INTERNAL.withDescription(e.getMessage()).asRuntimeException();
            }
        }
    }
}
