package io.headgate.protocol;

import static io.headgate.protocol.Mappings.each;

import io.headgate.model.Limit;
import io.headgate.model.view.LedgerView;
import io.headgate.model.view.Verification;
import io.headgate.protocol.wire.AdminWire;
import java.util.List;

/** What operators read from the ledger. */
final class ViewMapping {
    private ViewMapping() {}

    static AdminWire.LedgerQuery queryToWire(LedgerQuery query) {
        AdminWire.LedgerQuery.Builder wire = AdminWire.LedgerQuery.newBuilder()
                .addAllKeyValues(query.keyValues())
                .setMaxAccounts(query.maxAccounts());
        if (query.policyId() != null) {
            wire.setPolicyId(query.policyId());
        }
        return wire.build();
    }

    static LedgerQuery queryFromWire(AdminWire.LedgerQuery query) {
        return new LedgerQuery(
                query.hasPolicyId() ? query.getPolicyId() : null,
                List.copyOf(query.getKeyValuesList()),
                query.getMaxAccounts());
    }

    static AdminWire.LedgerView ledgerToWire(LedgerView view) {
        return AdminWire.LedgerView.newBuilder()
                .setEpoch(view.epoch())
                .setLedgerNanos(view.ledgerNanos())
                .addAllAccounts(each(view.accounts(), ViewMapping::accountToWire))
                .setTotalAccounts(view.totalAccounts())
                .build();
    }

    static LedgerView ledgerFromWire(AdminWire.LedgerView view) {
        return new LedgerView(
                view.getEpoch(),
                view.getLedgerNanos(),
                each(view.getAccountsList(), ViewMapping::accountFromWire),
                view.getTotalAccounts());
    }

    static AdminWire.Verification verificationToWire(Verification verification) {
        return AdminWire.Verification.newBuilder()
                .setPolicies(verification.policies())
                .setAccounts(verification.accounts())
                .setLeases(verification.leases())
                .setDraining(verification.draining())
                .addAllViolations(verification.violations())
                .build();
    }

    static Verification verificationFromWire(AdminWire.Verification verification) {
        return new Verification(
                verification.getPolicies(),
                verification.getAccounts(),
                verification.getLeases(),
                verification.getDraining(),
                List.copyOf(verification.getViolationsList()));
    }

    private static AdminWire.AccountView accountToWire(LedgerView.AccountView account) {
        AdminWire.AccountView.Builder wire = AdminWire.AccountView.newBuilder()
                .setId(ValueMapping.toWire(account.id()))
                .setLabel(account.label())
                .setPolicyVersion(account.policyVersion())
                .setLimitRate(account.limit().rate())
                .setLimitBurst(account.limit().burst())
                .setPool(ValueMapping.toWire(account.pool()))
                .addAllLeases(each(account.leases(), ViewMapping::leaseToWire));
        LedgerView.Usage usage = account.usage();
        if (usage != null) {
            wire.getUsageBuilder()
                    .setUsedMicros(usage.usedMicros())
                    .setUnreportedMicros(usage.unreportedMicros())
                    .setWindowEndsAtMillis(usage.windowEndsAtMillis());
        }
        return wire.build();
    }

    private static LedgerView.AccountView accountFromWire(AdminWire.AccountView account) {
        AdminWire.Usage usage = account.getUsage();
        return new LedgerView.AccountView(
                ValueMapping.fromWire(account.getId()),
                account.getLabel(),
                account.getPolicyVersion(),
                new Limit(account.getLimitRate(), account.getLimitBurst()),
                ValueMapping.fromWire(account.getPool()),
                each(account.getLeasesList(), ViewMapping::leaseFromWire),
                account.hasUsage()
                        ? new LedgerView.Usage(
                                usage.getUsedMicros(), usage.getUnreportedMicros(), usage.getWindowEndsAtMillis())
                        : null);
    }

    private static AdminWire.LeaseView leaseToWire(LedgerView.LeaseView lease) {
        return AdminWire.LeaseView.newBuilder()
                .setId(lease.id())
                .setHolderId(lease.holderId())
                .setRegion(lease.region())
                .setEpoch(lease.epoch())
                .setRate(lease.rate())
                .setBurst(lease.burst())
                .setGrantedAtNanos(lease.grantedAtNanos())
                .setExpiresAtNanos(lease.expiresAtNanos())
                .build();
    }

    private static LedgerView.LeaseView leaseFromWire(AdminWire.LeaseView lease) {
        return new LedgerView.LeaseView(
                lease.getId(),
                lease.getHolderId(),
                lease.getRegion(),
                lease.getEpoch(),
                lease.getRate(),
                lease.getBurst(),
                lease.getGrantedAtNanos(),
                lease.getExpiresAtNanos());
    }
}
