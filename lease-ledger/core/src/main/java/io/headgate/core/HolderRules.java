package io.headgate.core;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Heartbeat;
import java.util.Collection;
import java.util.List;

/** How holders join, renew, expire and leave. */
final class HolderRules {
    /** A heartbeat that echoes an older stamp comes from a holder that cannot hear recalls. */
    static final long MAX_ECHO_AGE_NANOS = 4_000_000_000L;

    /** How long a holder with no leases is remembered, so that a short outage does not cost it a new join. */
    static final long FORGET_AFTER_NANOS = 30_000_000_000L;

    static final Refused NO_HOLDER = new Refused(Cause.UNKNOWN, "there is no such holder");

    private final Tables tables;

    HolderRules(Tables tables) {
        this.tables = tables;
    }

    Outcome join(Move.Join join, ClusterIdentity identity) {
        if (tables.holderWithNonce(join.nonce()) != null) {
            return new Refused(Cause.REPEATED, "the holder has joined already");
        }
        if (tables.holders.size() >= tables.caps.holders()) {
            return new Refused(Cause.FULL, "a cluster holds at most " + tables.caps.holders() + " agents");
        }
        if (!tables.hasRoomForRegion(join.region())) {
            return new Refused(Cause.FULL, "a cluster knows at most " + Caps.MAX_REGIONS + " regions");
        }
        Holder holder = new Holder(new Row.HolderRow(
                tables.newId(),
                join.nonce(),
                join.region(),
                join.name(),
                tables.nowNanos,
                join.sentAtNanos(),
                1,
                false));
        tables.add(holder);
        tables.tell(holder, new Event.Welcomed(identity.digest()));
        List<TokenHash> callers = tables.tokens.callers();
        if (!callers.isEmpty()) {
            tables.tell(holder, new Event.CallersChanged(callers, List.of()));
        }
        PolicyRules.eventsFor(tables.books.values().stream()
                        .map(book -> book.row.current())
                        .toList())
                .forEach(event -> tables.tell(holder, event));
        for (Book book : tables.books.values()) {
            if (book.row.deleted()) {
                tables.tell(holder, new Event.PolicyDeleted(book.id(), book.version()));
            }
            tables.provide(book, holder.region);
            // Before any standing grant: the joiner must not serve these keys from the template.
            for (Account account : book.accounts.values()) {
                if (account.id.isKey() && account.id.isOpenTo(holder.region)) {
                    tables.tell(holder, new Event.Forked(account.id, 0));
                }
            }
        }
        tables.tell(holder, new Event.Renewed(join.sentAtNanos(), tables.nowNanos));
        return Outcome.APPLIED;
    }

    Outcome renew(Move.Renew renew) {
        Holder holder = tables.holders.get(renew.holderId());
        if (holder == null || holder.severed) {
            return NO_HOLDER;
        }
        Heartbeat heartbeat = renew.heartbeat();
        if (heartbeat.sentAtNanos() - holder.lastSentAtNanos <= 0) {
            return new Refused(Cause.REPEATED, "the ledger has a heartbeat as new as this one");
        }
        holder.lastSentAtNanos = heartbeat.sentAtNanos();
        holder.outbox.forgetThrough(renew.appliedSequence());
        if (heartbeat.echoLedgerNanos() < tables.nowNanos - MAX_ECHO_AGE_NANOS) {
            tables.tell(holder, new Event.Stamped(tables.nowNanos));
        } else {
            holder.renewedAtNanos = tables.nowNanos;
            tables.tell(holder, new Event.Renewed(heartbeat.sentAtNanos(), tables.nowNanos));
        }
        return Outcome.APPLIED;
    }

    Outcome leave(long holderId) {
        Holder holder = tables.holders.get(holderId);
        if (holder == null) {
            return NO_HOLDER;
        }
        List.copyOf(holder.leaseCounts.keySet()).forEach(policyId -> release(holder, tables.book(policyId)));
        List.copyOf(holder.reserves).forEach(policyId -> releaseReserve(holder, tables.book(policyId)));
        tables.remove(holder);
        return Outcome.APPLIED;
    }

    Outcome expire(long holderId) {
        Holder holder = tables.holders.get(holderId);
        if (holder == null) {
            return NO_HOLDER;
        }
        if (!isDue(holder, tables.nowNanos)) {
            return new Refused(Cause.NOT_NOW, "none of the holder's leases has expired");
        }
        for (String policyId : List.copyOf(holder.leaseCounts.keySet())) {
            Book book = tables.book(policyId);
            if (book.expiryNanos(holder) <= tables.nowNanos) {
                release(holder, book);
            }
        }
        for (String policyId : List.copyOf(holder.reserves)) {
            Book book = tables.book(policyId);
            if (book.reserveExpiryNanos(holder) <= tables.nowNanos) {
                releaseReserve(holder, book);
            }
        }
        if (isForgettable(holder, tables.nowNanos)) {
            tables.remove(holder);
        }
        return Outcome.APPLIED;
    }

    /** Whether {@link #expire} would do anything at that ledger time. */
    boolean isDue(Holder holder, long nowNanos) {
        return isForgettable(holder, nowNanos)
                || holder.leaseCounts.keySet().stream()
                        .anyMatch(id -> tables.book(id).expiryNanos(holder) <= nowNanos)
                || holder.reserves.stream().anyMatch(id -> tables.book(id).reserveExpiryNanos(holder) <= nowNanos);
    }

    private static boolean isForgettable(Holder holder, long nowNanos) {
        return holder.leaseCounts.isEmpty()
                && holder.reserves.isEmpty()
                && nowNanos - holder.renewedAtNanos >= FORGET_AFTER_NANOS;
    }

    private void release(Holder holder, Book book) {
        release(holder, book, book.accounts.values(), false);
    }

    private void releaseReserve(Holder holder, Book book) {
        release(holder, book, book.standing.values(), true);
    }

    private void release(Holder holder, Book book, Collection<Account> among, boolean reserve) {
        for (Account account : among) {
            if (account.id.isReserve() == reserve && account.release(holder.id, tables.now())) {
                tables.countLeases(account.id, holder, -1);
                tables.touch(account);
            }
        }
        tables.tell(holder, reserve ? new Event.ReserveExpired(book.id()) : new Event.Expired(book.id()));
        tables.purgeIfDrained(book);
    }
}
