package io.headgate.coordinator.rpc;

import io.headgate.model.access.Credential;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.Rpc;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.Status;

/** How calls are refused. */
final class Calls {
    static final String NO_LEADER =
            "no leader: an election is under way, or a majority of the coordinators is out of reach";

    private static final Metadata.Key<String> NOT_STARTED =
            Metadata.Key.of(Rpc.NOT_STARTED.name(), Metadata.ASCII_STRING_MARSHALLER);

    private Calls() {}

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
