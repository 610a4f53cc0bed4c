package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import java.io.IOException;
import java.util.Set;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.LeaderElectionManagementRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a member that has lost its folder out of elections until it has every entry that it may once have acknowledged.
 * Its vote could otherwise elect a leader that lacks a committed one. Any thread may ask whether it lasts.
 */
final class Probation implements ServerInterceptor {
    private static final Logger LOG = LoggerFactory.getLogger(Probation.class);
    private static final long OVER = Long.MIN_VALUE;
    private static final Set<String> ELECTORAL = Set.of(
            RaftServerProtocolServiceGrpc.getRequestVoteMethod().getFullMethodName(),
            RaftServerProtocolServiceGrpc.getStartLeaderElectionMethod().getFullMethodName());

    private volatile long untilIndex = OVER;

    /** Call it before Ratis starts. */
    void begin(long index) {
        untilIndex = index;
    }

    boolean lasts() {
        return untilIndex != OVER;
    }

    /** Ratis takes this only once it runs. With an empty log it cannot win the moment in between. */
    void forbidCampaigns(RaftServer.Division division) throws IOException {
        if (lasts()) {
            manage(
                    division,
                    LeaderElectionManagementRequest.newPause(
                            ClientId.randomId(), division.getId(), RaftSettings.GROUP, 0));
        }
    }

    void endIfCaughtUp(RaftServer.Division division, DataFolder folder) throws IOException {
        // One that became a candidate while it was paused would stay an idle one.
        if (lasts()
                && division.getInfo().getLastAppliedIndex() >= untilIndex
                && division.getInfo().isFollower()) {
            folder.caughtUp();
            manage(
                    division,
                    LeaderElectionManagementRequest.newResume(
                            ClientId.randomId(), division.getId(), RaftSettings.GROUP, 0));
            untilIndex = OVER;
            LOG.info("this coordinator has caught up, and votes");
        }
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (!lasts() || !ELECTORAL.contains(call.getMethodDescriptor().getFullMethodName())) {
            return next.startCall(call, headers);
        }
        call.close(Status.FAILED_PRECONDITION.withDescription("this member is catching up"), new Metadata());
        return new ServerCall.Listener<>() {};
    }

    private static void manage(RaftServer.Division division, LeaderElectionManagementRequest request)
            throws IOException {
        RaftClientReply reply = division.getRaftServer().leaderElectionManagement(request);
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
    }
}
