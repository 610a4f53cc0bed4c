package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.log.Spent;
import io.headgate.protocol.wire.LedgerWire;

/** The rows of a snapshot. */
final class RowMapping {
    private RowMapping() {}

    static LedgerWire.Row toWire(Row row) {
        LedgerWire.Row.Builder wire = LedgerWire.Row.newBuilder();
        if (row instanceof Row.LedgerRow ledger) {
            wire.getLedgerBuilder()
                    .setEpoch(ledger.epoch())
                    .setLedgerNanos(ledger.ledgerNanos())
                    .setCalendarNanos(ledger.calendarNanos())
                    .setNextId(ledger.nextId())
                    .setHoldUntilNanos(ledger.holdUntilNanos())
                    .setKeepsLongQuotas(ledger.keepsLongQuotas());
            if (ledger.identity() != null) {
                wire.getLedgerBuilder().setIdentity(EntryMapping.identityToWire(ledger.identity()));
            }
        } else if (row instanceof Row.PolicyRow policy) {
            wire.getPolicyBuilder()
                    .setCurrent(PolicyMapping.toWire(policy.current()))
                    .setDeleted(policy.deleted())
                    .setLoweredVersion(policy.loweredVersion())
                    .setExpiryFloorNanos(policy.expiryFloorNanos())
                    .setReserveFloorNanos(policy.reserveFloorNanos())
                    .setShortenedAtNanos(policy.shortenedAtNanos());
        } else if (row instanceof Row.AccountRow account) {
            wire.getAccountBuilder()
                    .setId(ValueMapping.toWire(account.id()))
                    .setLabel(account.label())
                    .setPoolTokens(account.poolTokens())
                    .setPoolCarry(account.poolCarry())
                    .setPoolAtNanos(account.poolAtNanos())
                    .addAllSpent(each(
                            account.spent(),
                            spent -> LedgerWire.Spent.newBuilder()
                                    .setMicros(spent.micros())
                                    .setBackAtNanos(spent.backAtNanos())
                                    .build()))
                    .addAllLeases(each(account.leases(), RowMapping::leaseToWire));
        } else if (row instanceof Row.HolderRow holder) {
            wire.getHolderBuilder()
                    .setId(holder.id())
                    .setNonce(holder.nonce())
                    .setRegion(holder.region())
                    .setName(holder.name())
                    .setRenewedAtNanos(holder.renewedAtNanos())
                    .setLastSentAtNanos(holder.lastSentAtNanos())
                    .setFirstSequence(holder.firstSequence())
                    .setSevered(holder.severed());
        } else if (row instanceof Row.EventRow event) {
            wire.getEventBuilder()
                    .setHolderId(event.holderId())
                    .setSequence(event.sequence())
                    .setEvent(EventMapping.toWire(event.event()));
        } else {
            ByName.setKind(row, wire, "Row");
        }
        return wire.build();
    }

    static Row fromWire(LedgerWire.Row row) {
        return switch (row.getKindCase()) {
            case LEDGER -> {
                LedgerWire.LedgerRow ledger = row.getLedger();
                yield new Row.LedgerRow(
                        ledger.hasIdentity() ? EntryMapping.identityFromWire(ledger.getIdentity()) : null,
                        ledger.getEpoch(),
                        ledger.getLedgerNanos(),
                        ledger.getCalendarNanos(),
                        ledger.getNextId(),
                        ledger.getHoldUntilNanos(),
                        ledger.getKeepsLongQuotas());
            }
            case POLICY -> {
                LedgerWire.PolicyRow policy = row.getPolicy();
                yield new Row.PolicyRow(
                        PolicyMapping.fromWire(policy.getCurrent()),
                        policy.getDeleted(),
                        policy.getLoweredVersion(),
                        policy.getExpiryFloorNanos(),
                        policy.getReserveFloorNanos(),
                        policy.getShortenedAtNanos());
            }
            case ACCOUNT -> {
                LedgerWire.AccountRow account = row.getAccount();
                yield new Row.AccountRow(
                        ValueMapping.fromWire(account.getId()),
                        account.getLabel(),
                        account.getPoolTokens(),
                        account.getPoolCarry(),
                        account.getPoolAtNanos(),
                        each(account.getSpentList(), spent -> new Spent(spent.getMicros(), spent.getBackAtNanos())),
                        each(account.getLeasesList(), RowMapping::leaseFromWire));
            }
            case HOLDER -> {
                LedgerWire.HolderRow holder = row.getHolder();
                yield new Row.HolderRow(
                        holder.getId(),
                        holder.getNonce(),
                        holder.getRegion(),
                        holder.getName(),
                        holder.getRenewedAtNanos(),
                        holder.getLastSentAtNanos(),
                        holder.getFirstSequence(),
                        holder.getSevered());
            }
            case EVENT -> {
                LedgerWire.EventRow event = row.getEvent();
                yield new Row.EventRow(
                        event.getHolderId(), event.getSequence(), EventMapping.fromWire(event.getEvent()));
            }
            case REVISION -> ByName.fromWire(row.getRevision(), Row.RevisionRow.class);
            case PENDING -> ByName.fromWire(row.getPending(), Row.PendingRow.class);
            case BLOCK -> ByName.fromWire(row.getBlock(), Row.BlockRow.class);
            case TOKEN -> ByName.fromWire(row.getToken(), Row.TokenRow.class);
            case AUDIT -> ByName.fromWire(row.getAudit(), Row.AuditRow.class);
            case PART -> ByName.fromWire(row.getPart(), Row.PartRow.class);
            case KIND_NOT_SET -> throw Mappings.unknownKind("row");
        };
    }

    private static LedgerWire.Lease leaseToWire(Lease lease) {
        return LedgerWire.Lease.newBuilder()
                .setId(lease.id())
                .setHolderId(lease.holderId())
                .setEpoch(lease.epoch())
                .setRate(lease.rate())
                .setBurst(lease.burst())
                .setGrantedAtNanos(lease.grantedAtNanos())
                .setConfirmedVersion(lease.confirmedVersion())
                .setReturned(AgentMessageMapping.totalsToWire(lease.returned()))
                .build();
    }

    private static Lease leaseFromWire(LedgerWire.Lease lease) {
        return new Lease(
                lease.getId(),
                lease.getHolderId(),
                lease.getEpoch(),
                lease.getRate(),
                lease.getBurst(),
                lease.getGrantedAtNanos(),
                lease.getConfirmedVersion(),
                AgentMessageMapping.totalsFromWire(lease.getReturned()));
    }
}
