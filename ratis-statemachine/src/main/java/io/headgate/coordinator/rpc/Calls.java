package io.headgate.coordinator.rpc;

import io.headgate.model.access.Credential;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.Rpc;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;

/** Calls are served as bytes: a follower then forwards without decoding, and a malformed message gets a clear error. */
final class Calls {
    static final String NO_LEADER =
            "no leader: an election is under way, or a majority of the coordinators is out of reach";

    private static final Metadata.Key<String> NOT_STARTED =
            Metadata.Key.of(Rpc.NOT_STARTED.name(), Metadata.ASCII_STRING_MARSHALLER);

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

    private Calls() {}

    static MethodDescriptor<byte[], byte[]> method(Rpc<?, ?> rpc) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setFullMethodName(rpc.name())
                .setType(MethodDescriptor.MethodType.valueOf(rpc.type().name()))
                .build();
    }

    /** Turns a call away, and tells the caller that it is safe to try another coordinator. */
    static ServerCall.Listener<byte[]> refuse(ServerCall<byte[], byte[]> call, String reason) {
        Metadata trailers = new Metadata();
        trailers.put(NOT_STARTED, "true");
        call.close(Status.UNAVAILABLE.withDescription(reason), trailers);
        return new ServerCall.Listener<>() {};
    }

    /** Turns a call away for good. */
    static ServerCall.Listener<byte[]> refuse(ServerCall<byte[], byte[]> call, Status status) {
        call.close(status, new Metadata());
        return new ServerCall.Listener<>() {};
    }

    /** A cause means that the connection to the leader failed, and the caller must not take that for its own. */
    static Status fromLeader(Status status) {
        return status.getCause() != null || status.getCode() == Status.Code.CANCELLED
                ? Status.UNAVAILABLE.withDescription("this coordinator cannot reach the leader")
                : status;
    }

    static Status unauthenticated(Credential credential) {
        return Status.UNAUTHENTICATED.withDescription(
                credential instanceof Credential.Token
                        ? "the token is unknown or has been revoked"
                        : "this coordinator needs a token, or a client certificate with any role but coordinator");
    }

    static AdminException failure(Status status) {
        return new AdminException(
                AdminException.Kind.of(
                        io.grpc.Status.Code.valueOf(status.getCode().name())),
                String.valueOf(status.getDescription()));
    }

    static Status invalid(String reason) {
        return Status.INVALID_ARGUMENT.withDescription(reason);
    }
}
