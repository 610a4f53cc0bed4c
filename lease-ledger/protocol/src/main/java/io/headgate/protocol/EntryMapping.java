package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.protocol.wire.LedgerWire;

/** Log entries and their moves. */
final class EntryMapping {
    private EntryMapping() {}

    static LedgerWire.Entry toWire(Entry entry) {
        return LedgerWire.Entry.newBuilder()
                .setEpoch(entry.epoch())
                .setLedgerNanos(entry.ledgerNanos())
                .setCalendarNanos(entry.calendarNanos())
                .addAllMoves(each(entry.moves(), EntryMapping::moveToWire))
                .build();
    }

    static Entry fromWire(LedgerWire.Entry entry) {
        return new Entry(
                entry.getEpoch(),
                entry.getLedgerNanos(),
                entry.getCalendarNanos(),
                each(entry.getMovesList(), EntryMapping::moveFromWire));
    }

    static LedgerWire.ClusterIdentity identityToWire(ClusterIdentity identity) {
        return LedgerWire.ClusterIdentity.newBuilder()
                .setIncarnation(identity.incarnation())
                .setDigest(ValueMapping.toWire(identity.digest()))
                .build();
    }

    static ClusterIdentity identityFromWire(LedgerWire.ClusterIdentity identity) {
        return new ClusterIdentity(identity.getIncarnation(), ValueMapping.fromWire(identity.getDigest()));
    }

    private static LedgerWire.Move moveToWire(Move move) {
        LedgerWire.Move.Builder wire = LedgerWire.Move.newBuilder();
        if (move instanceof Move.Found found) {
            wire.setFound(identityToWire(found.identity()));
        } else if (move instanceof Move.Join join) {
            wire.getJoinBuilder()
                    .setNonce(join.nonce())
                    .setRegion(join.region())
                    .setName(join.name())
                    .setSentAtNanos(join.sentAtNanos());
        } else if (move instanceof Move.Renew renew) {
            wire.getRenewBuilder()
                    .setHolderId(renew.holderId())
                    .setHeartbeat(AgentMessageMapping.heartbeatToWire(renew.heartbeat()))
                    .setAppliedSequence(renew.appliedSequence());
        } else if (move instanceof Move.Leave leave) {
            wire.getLeaveBuilder().setHolderId(leave.holderId());
        } else if (move instanceof Move.Expire expire) {
            wire.getExpireBuilder().setHolderId(expire.holderId());
        } else if (move instanceof Move.Fork fork) {
            wire.getForkBuilder()
                    .setAccount(ValueMapping.toWire(fork.account()))
                    .setLabel(fork.label());
        } else if (move instanceof Move.Close close) {
            wire.getCloseBuilder().setAccount(ValueMapping.toWire(close.account()));
        } else if (move instanceof Move.Grant grant) {
            wire.getGrantBuilder()
                    .setAccount(ValueMapping.toWire(grant.account()))
                    .setHolderId(grant.holderId())
                    .setShare(ValueMapping.toWire(grant.share()));
        } else if (move instanceof Move.Return returned) {
            wire.getReturnBuilder()
                    .setHolderId(returned.holderId())
                    .setReport(AgentMessageMapping.returnToWire(returned.report()));
        } else {
            ByName.setKind(move, wire, "");
        }
        return wire.build();
    }

    private static Move moveFromWire(LedgerWire.Move move) {
        return switch (move.getKindCase()) {
            case FOUND -> new Move.Found(identityFromWire(move.getFound()));
            case APPLY_POLICIES -> ByName.fromWire(move.getApplyPolicies(), Move.ApplyPolicies.class);
            case DELETE_POLICY -> ByName.fromWire(move.getDeletePolicy(), Move.DeletePolicy.class);
            case STAGE_POLICIES -> ByName.fromWire(move.getStagePolicies(), Move.StagePolicies.class);
            case ROLL_BACK -> ByName.fromWire(move.getRollBack(), Move.RollBack.class);
            case CANCEL_PENDING -> ByName.fromWire(move.getCancelPending(), Move.CancelPending.class);
            case RUN_SCHEDULE -> ByName.fromWire(move.getRunSchedule(), Move.RunSchedule.class);
            case ADD_BLOCK -> ByName.fromWire(move.getAddBlock(), Move.AddBlock.class);
            case APPROVE_BLOCK -> ByName.fromWire(move.getApproveBlock(), Move.ApproveBlock.class);
            case LIFT_BLOCK -> ByName.fromWire(move.getLiftBlock(), Move.LiftBlock.class);
            case CREATE_TOKEN -> ByName.fromWire(move.getCreateToken(), Move.CreateToken.class);
            case REVOKE_TOKEN -> ByName.fromWire(move.getRevokeToken(), Move.RevokeToken.class);
            case NOTE -> ByName.fromWire(move.getNote(), Move.Note.class);
            case COMPARE -> ByName.fromWire(move.getCompare(), Move.Compare.class);
            case JOIN -> {
                LedgerWire.Move.Join join = move.getJoin();
                yield new Move.Join(join.getNonce(), join.getRegion(), join.getName(), join.getSentAtNanos());
            }
            case RENEW -> {
                LedgerWire.Move.Renew renew = move.getRenew();
                yield new Move.Renew(
                        renew.getHolderId(),
                        AgentMessageMapping.heartbeatFromWire(renew.getHeartbeat()),
                        renew.getAppliedSequence());
            }
            case LEAVE -> new Move.Leave(move.getLeave().getHolderId());
            case EXPIRE -> new Move.Expire(move.getExpire().getHolderId());
            case FORK ->
                new Move.Fork(
                        ValueMapping.fromWire(move.getFork().getAccount()),
                        move.getFork().getLabel());
            case CLOSE -> new Move.Close(ValueMapping.fromWire(move.getClose().getAccount()));
            case GRANT -> {
                LedgerWire.Move.Grant grant = move.getGrant();
                yield new Move.Grant(
                        ValueMapping.fromWire(grant.getAccount()),
                        grant.getHolderId(),
                        ValueMapping.fromWire(grant.getShare()));
            }
            case RETURN ->
                new Move.Return(
                        move.getReturn().getHolderId(),
                        AgentMessageMapping.returnFromWire(move.getReturn().getReport()));
            case KIND_NOT_SET -> throw Mappings.unknownKind("move");
        };
    }
}
