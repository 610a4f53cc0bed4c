package io.headgate.core;

import io.headgate.model.log.Lease;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import io.headgate.model.view.PolicyStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Works out from the holders' streams and leases how far a policy's latest version has got. */
final class Spread {
    private Spread() {}

    static Optional<PolicyStatus> of(Tables tables, String id, Predicate<Holder> isConnected) {
        Book book = tables.books.get(id);
        long version = book == null ? tables.history.lastVersion(id) : book.version();
        if (version == 0) {
            return Optional.empty();
        }
        long lowered = book == null ? 0 : book.row.loweredVersion();
        Map<Long, Long> aboveUntilNanos = book == null ? Map.of() : unconfirmedLeases(tables, book);
        boolean leaseless = book != null && book.policy().enforcement() == Enforcement.AGENT;
        List<PolicyStatus.AtAgent> agents = new ArrayList<>();
        for (Holder holder : tables.holders.values()) {
            long has = Math.max(acknowledged(holder, id, version), book == null ? 0 : confirmed(holder, book));
            // A holder keeps what it has spent of a quota, but spends no more above the limit once it has heard.
            Long until = book != null && book.isQuota() && has >= lowered ? null : aboveUntilNanos.get(holder.id);
            long forNanos = until != null ? Math.max(0, until - tables.nowNanos) : leaseless && has < lowered ? -1 : 0;
            agents.add(new PolicyStatus.AtAgent(
                    holder.name, holder.region, holder.id, isConnected.test(holder), has, forNanos != 0, forNanos));
        }
        return Optional.of(new PolicyStatus(id, version, book == null || book.row.deleted(), lowered, agents));
    }

    /** For each holder with a lease that may still have its old size, when the last of those expires. */
    private static Map<Long, Long> unconfirmedLeases(Tables tables, Book book) {
        Map<Long, Long> untilNanos = new HashMap<>();
        for (Account account : book.accounts.values()) {
            for (Lease lease : account.leases()) {
                if (!book.hasConfirmedLowering(lease)) {
                    Holder holder = tables.holder(lease.holderId());
                    untilNanos.merge(
                            holder.id,
                            account.id.isReserve() ? book.reserveExpiryNanos(holder) : book.expiryNanos(holder),
                            Math::max);
                }
            }
        }
        return untilNanos;
    }

    /** A return names the holder's version, and may come before its next heartbeat. */
    private static long confirmed(Holder holder, Book book) {
        return book.standing.values().stream()
                .flatMap(account -> Stream.ofNullable(account.leaseOf(holder.id)))
                .filter(lease -> lease.returned().serial() > 0)
                .mapToLong(Lease::confirmedVersion)
                .max()
                .orElse(0);
    }

    /** A holder has every version before the first that is still in its outbox. */
    private static long acknowledged(Holder holder, String id, long latest) {
        Outbox outbox = holder.outbox;
        if (holder.severed || outbox.firstSequence() == 1) {
            return 0;
        }
        for (long sequence = outbox.firstSequence(); sequence < outbox.nextSequence(); sequence++) {
            Event event = outbox.get(sequence);
            if (event instanceof Event.PolicyDeleted deleted
                    && deleted.policyId().equals(id)) {
                return deleted.version() - 1;
            } else if (event instanceof Event.PoliciesSet set) {
                for (PolicyVersion each : set.policies()) {
                    if (each.policy().id().equals(id)) {
                        return each.version() - 1;
                    }
                }
            }
        }
        return latest;
    }
}
