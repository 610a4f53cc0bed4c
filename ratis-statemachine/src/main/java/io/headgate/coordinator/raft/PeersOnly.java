package io.headgate.coordinator.raft;

import java.util.Set;
import org.apache.ratis.proto.grpc.AdminProtocolServiceGrpc;
import org.apache.ratis.proto.grpc.RaftClientProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Closes Ratis's own client and admin services, which share the Raft port. Through them a stray tool could write an
 * entry that halts every node, change the members, or delete the log.
 */
final class PeersOnly implements ServerInterceptor {
    private static final Set<String> CLOSED =
            Set.of(RaftClientProtocolServiceGrpc.SERVICE_NAME, AdminProtocolServiceGrpc.SERVICE_NAME);

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (!CLOSED.contains(call.getMethodDescriptor().getServiceName())) {
            return next.startCall(call, headers);
        }
        call.close(
                Status.PERMISSION_DENIED.withDescription("this port serves only other coordinators"), new Metadata());
        return new ServerCall.Listener<>() {};
    }
}
