package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.headgate.model.access.TokenHash;
import io.headgate.model.stream.Event;
import io.headgate.protocol.wire.LeasesWire;
import io.headgate.protocol.wire.ValuesWire;

/** The events of a holder's stream, which are both sent and stored. */
final class EventMapping {
    /** Every holder gets the same event, which may have thousands of policies. Weak keys compare by identity. */
    private static final LoadingCache<Event.PoliciesSet, ValuesWire.Policies> POLICY_SETS = CacheBuilder.newBuilder()
            .weakKeys()
            .maximumSize(256)
            .build(CacheLoader.from(set -> PolicyMapping.listToWire(set.policies())));

    private EventMapping() {}

    static LeasesWire.Event toWire(Event event) {
        LeasesWire.Event.Builder wire = LeasesWire.Event.newBuilder();
        if (event instanceof Event.Welcomed welcomed) {
            wire.getWelcomedBuilder().setDigest(ValueMapping.toWire(welcomed.digest()));
        } else if (event instanceof Event.PoliciesSet set) {
            wire.setPoliciesSet(POLICY_SETS.getUnchecked(set));
        } else if (event instanceof Event.PolicyDeleted deleted) {
            wire.getPolicyDeletedBuilder().setPolicyId(deleted.policyId()).setVersion(deleted.version());
        } else if (event instanceof Event.PolicyPurged purged) {
            wire.getPolicyPurgedBuilder().setPolicyId(purged.policyId());
        } else if (event instanceof Event.Forked forked) {
            wire.getForkedBuilder()
                    .setAccount(ValueMapping.toWire(forked.account()))
                    .setLeaseId(forked.leaseId());
        } else if (event instanceof Event.Closed closed) {
            wire.getClosedBuilder().setAccount(ValueMapping.toWire(closed.account()));
        } else if (event instanceof Event.Granted granted) {
            wire.getGrantedBuilder()
                    .setAccount(ValueMapping.toWire(granted.account()))
                    .setLeaseId(granted.leaseId())
                    .setShare(ValueMapping.toWire(granted.share()));
        } else if (event instanceof Event.ReturnConfirmed confirmed) {
            wire.getReturnConfirmedBuilder()
                    .setAccount(ValueMapping.toWire(confirmed.account()))
                    .setLeaseId(confirmed.leaseId())
                    .setSerial(confirmed.serial());
        } else if (event instanceof Event.Expired expired) {
            wire.getExpiredBuilder().setPolicyId(expired.policyId());
        } else if (event instanceof Event.ReserveExpired expired) {
            wire.getReserveExpiredBuilder().setPolicyId(expired.policyId());
        } else if (event instanceof Event.CallersChanged callers) {
            wire.getCallersChangedBuilder()
                    .addAllAdded(each(callers.added(), TokenHash::hex))
                    .addAllRevoked(each(callers.revoked(), TokenHash::hex));
        } else if (event instanceof Event.Renewed renewed) {
            wire.getRenewedBuilder().setSentAtNanos(renewed.sentAtNanos()).setLedgerNanos(renewed.ledgerNanos());
        } else if (event instanceof Event.Stamped stamped) {
            wire.getStampedBuilder().setLedgerNanos(stamped.ledgerNanos());
        } else {
            throw Mappings.unmapped(event);
        }
        return wire.build();
    }

    static Event fromWire(LeasesWire.Event event) {
        return switch (event.getKindCase()) {
            case WELCOMED ->
                new Event.Welcomed(ValueMapping.fromWire(event.getWelcomed().getDigest()));
            case POLICIES_SET -> new Event.PoliciesSet(PolicyMapping.listFromWire(event.getPoliciesSet()));
            case POLICY_DELETED ->
                new Event.PolicyDeleted(
                        event.getPolicyDeleted().getPolicyId(),
                        event.getPolicyDeleted().getVersion());
            case POLICY_PURGED -> new Event.PolicyPurged(event.getPolicyPurged().getPolicyId());
            case FORKED ->
                new Event.Forked(
                        ValueMapping.fromWire(event.getForked().getAccount()),
                        event.getForked().getLeaseId());
            case CLOSED ->
                new Event.Closed(ValueMapping.fromWire(event.getClosed().getAccount()));
            case GRANTED -> {
                LeasesWire.Event.Granted granted = event.getGranted();
                yield new Event.Granted(
                        ValueMapping.fromWire(granted.getAccount()),
                        granted.getLeaseId(),
                        ValueMapping.fromWire(granted.getShare()));
            }
            case RETURN_CONFIRMED -> {
                LeasesWire.Event.ReturnConfirmed confirmed = event.getReturnConfirmed();
                yield new Event.ReturnConfirmed(
                        ValueMapping.fromWire(confirmed.getAccount()), confirmed.getLeaseId(), confirmed.getSerial());
            }
            case EXPIRED -> new Event.Expired(event.getExpired().getPolicyId());
            case RESERVE_EXPIRED ->
                new Event.ReserveExpired(event.getReserveExpired().getPolicyId());
            case CALLERS_CHANGED ->
                new Event.CallersChanged(
                        each(event.getCallersChanged().getAddedList(), TokenHash::new),
                        each(event.getCallersChanged().getRevokedList(), TokenHash::new));
            case RENEWED ->
                new Event.Renewed(
                        event.getRenewed().getSentAtNanos(), event.getRenewed().getLedgerNanos());
            case STAMPED -> new Event.Stamped(event.getStamped().getLedgerNanos());
            case KIND_NOT_SET -> throw Mappings.unknownKind("event");
        };
    }
}
