package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;
import static io.headgate.protocol.Mappings.sameName;

import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import io.headgate.protocol.wire.LeasesWire;

/** What an agent sends. */
final class AgentMessageMapping {
    private AgentMessageMapping() {}

    static LeasesWire.AgentMessage toWire(AgentMessage message) {
        LeasesWire.AgentMessage.Builder wire = LeasesWire.AgentMessage.newBuilder();
        if (message instanceof AgentMessage.Hello hello) {
            wire.setHello(LeasesWire.Hello.newBuilder()
                    .setNonce(hello.nonce())
                    .setHolderId(hello.holderId())
                    .setRegion(hello.region())
                    .setName(hello.name())
                    .setAppliedSequence(hello.appliedSequence())
                    .setSentAtNanos(hello.sentAtNanos()));
        } else if (message instanceof AgentMessage.Report report) {
            wire.setReport(reportToWire(report));
        } else if (message instanceof AgentMessage.Tallies tallies) {
            wire.getTalliesBuilder()
                    .setHolderId(tallies.holderId())
                    .addAllTallies(each(tallies.tallies(), TallyMapping::toWire));
        } else {
            throw Mappings.unmapped(message);
        }
        return wire.build();
    }

    static AgentMessage fromWire(LeasesWire.AgentMessage message) {
        return switch (message.getKindCase()) {
            case HELLO -> {
                LeasesWire.Hello hello = message.getHello();
                yield new AgentMessage.Hello(
                        hello.getNonce(),
                        hello.getHolderId(),
                        hello.getRegion(),
                        hello.getName(),
                        hello.getAppliedSequence(),
                        hello.getSentAtNanos());
            }
            case REPORT -> reportFromWire(message.getReport());
            case TALLIES ->
                new AgentMessage.Tallies(
                        message.getTallies().getHolderId(),
                        each(message.getTallies().getTalliesList(), TallyMapping::fromWire));
            case KIND_NOT_SET -> throw Mappings.unknownKind("message");
        };
    }

    private static LeasesWire.Report reportToWire(AgentMessage.Report report) {
        LeasesWire.Report.Builder wire = LeasesWire.Report.newBuilder()
                .setHolderId(report.holderId())
                .setAppliedSequence(report.appliedSequence())
                .addAllReturns(each(report.returns(), AgentMessageMapping::returnToWire))
                .addAllDemands(each(report.demands(), AgentMessageMapping::demandToWire))
                .setLeaving(report.leaving());
        if (report.heartbeat() != null) {
            wire.setHeartbeat(heartbeatToWire(report.heartbeat()));
        }
        return wire.build();
    }

    private static AgentMessage.Report reportFromWire(LeasesWire.Report report) {
        return new AgentMessage.Report(
                report.getHolderId(),
                report.getAppliedSequence(),
                report.hasHeartbeat() ? heartbeatFromWire(report.getHeartbeat()) : null,
                each(report.getReturnsList(), AgentMessageMapping::returnFromWire),
                each(report.getDemandsList(), AgentMessageMapping::demandFromWire),
                report.getLeaving());
    }

    static LeasesWire.Heartbeat heartbeatToWire(Heartbeat heartbeat) {
        return LeasesWire.Heartbeat.newBuilder()
                .setSentAtNanos(heartbeat.sentAtNanos())
                .setEchoLedgerNanos(heartbeat.echoLedgerNanos())
                .build();
    }

    static Heartbeat heartbeatFromWire(LeasesWire.Heartbeat heartbeat) {
        return new Heartbeat(heartbeat.getSentAtNanos(), heartbeat.getEchoLedgerNanos());
    }

    static LeasesWire.LeaseReturn returnToWire(LeaseReturn report) {
        return LeasesWire.LeaseReturn.newBuilder()
                .setAccount(ValueMapping.toWire(report.account()))
                .setLeaseId(report.leaseId())
                .setPolicyVersion(report.policyVersion())
                .setTotals(totalsToWire(report.totals()))
                .build();
    }

    static LeaseReturn returnFromWire(LeasesWire.LeaseReturn report) {
        return new LeaseReturn(
                ValueMapping.fromWire(report.getAccount()),
                report.getLeaseId(),
                report.getPolicyVersion(),
                totalsFromWire(report.getTotals()));
    }

    static LeasesWire.ReturnTotals totalsToWire(ReturnTotals totals) {
        return LeasesWire.ReturnTotals.newBuilder()
                .setSerial(totals.serial())
                .setRate(totals.rate())
                .setBurst(totals.burst())
                .setTokens(totals.tokens())
                .setCutAtNanos(totals.cutAtNanos())
                .build();
    }

    static ReturnTotals totalsFromWire(LeasesWire.ReturnTotals totals) {
        return new ReturnTotals(
                totals.getSerial(), totals.getRate(), totals.getBurst(), totals.getTokens(), totals.getCutAtNanos());
    }

    private static LeasesWire.Demand demandToWire(Demand demand) {
        return LeasesWire.Demand.newBuilder()
                .setAccount(ValueMapping.toWire(demand.account()))
                .setLabel(demand.label())
                .setRate(demand.rate())
                .setRequests(demand.requests())
                .setCostMicros(demand.costMicros())
                .setWantedMicros(demand.wantedMicros())
                .setEmptyMicros(demand.emptyMicros())
                .setOwedMicros(demand.owedMicros())
                .setComeback(ValueMapping.toWire(demand.comeback()))
                .setPressure(sameName(LeasesWire.Demand.Pressure.class, demand.pressure()))
                .setSinceAdmissionNanos(demand.sinceAdmissionNanos())
                .build();
    }

    private static Demand demandFromWire(LeasesWire.Demand demand) {
        return new Demand(
                ValueMapping.fromWire(demand.getAccount()),
                demand.getLabel(),
                demand.getRate(),
                demand.getRequests(),
                demand.getCostMicros(),
                demand.getWantedMicros(),
                demand.getEmptyMicros(),
                demand.getOwedMicros(),
                ValueMapping.fromWire(demand.getComeback()),
                sameName(Demand.Pressure.class, demand.getPressure()),
                demand.getSinceAdmissionNanos());
    }
}
