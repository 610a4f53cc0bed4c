package io.headgate.protocol;

import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.wire.LeasesWire;

/** The gRPC service {@code Leases}: one stream for each holder. */
public final class LeaseService {
    /** The largest message that a coordinator sends, on a stream or as an admin reply. */
    public static final int MAX_MESSAGE_BYTES = 64 << 20;

    /** The largest message that a coordinator accepts. The fullest report is smaller. */
    public static final int MAX_REQUEST_BYTES = 4 << 20;

    public static final Rpc<AgentMessage, LeaderMessage> HOLD_RPC = new Rpc<>(
            "headgate.v1.Leases/Hold",
            MethodType.BIDI_STREAMING,
            new Codec<AgentMessage>(
                    "agent message",
                    LeasesWire.AgentMessage::parseFrom,
                    AgentMessageMapping::toWire,
                    AgentMessageMapping::fromWire),
            new Codec<LeaderMessage>(
                    "leader message",
                    LeasesWire.LeaderMessage::parseFrom,
                    LeaderMessageMapping::toWire,
                    LeaderMessageMapping::fromWire));

    public static final MethodDescriptor<AgentMessage, LeaderMessage> HOLD = HOLD_RPC.descriptor();

    private LeaseService() {}
}
