package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaseReturn;

/** How accounts open and close, and how shares move between a pool and a lease. */
final class AccountRules {
    private static final Refused NO_ACCOUNT = new Refused(Cause.UNKNOWN, "there is no such account");

    private final Tables tables;

    AccountRules(Tables tables) {
        this.tables = tables;
    }

    Outcome fork(Move.Fork fork) {
        Book book = tables.books.get(fork.account().policyId());
        Account template = book == null ? null : book.templateOf(fork.account());
        if (book == null
                || book.row.deleted()
                || template == null
                || !fork.account().isKey()) {
            return new Refused(Cause.UNKNOWN, "there is no such policy");
        }
        if (book.accounts.containsKey(fork.account())) {
            return new Refused(Cause.REPEATED, "the key has an account already");
        }
        if (!tables.hasRoomForAccount(book)) {
            return new Refused(Cause.FULL, "there is no room for another account");
        }
        Account account = template.copy(fork.account(), fork.label(), standingId -> tables.newId());
        tables.add(book, account);
        Event marker = new Event.Forked(account.id, 0);
        tables.tellAbout(account.id, holder -> {
            Lease lease = account.leaseOf(holder.id);
            return lease == null ? marker : new Event.Forked(account.id, lease.id());
        });
        return Outcome.APPLIED;
    }

    Outcome close(AccountId id) {
        Account account = tables.account(id);
        if (account == null || !id.isKey()) {
            return NO_ACCOUNT;
        }
        Book book = tables.book(id.policyId());
        if (!account.isWholeAndFull(tables.now()) || !book.standingLeasesFitTheLimit(id)) {
            return new Refused(Cause.NOT_NOW, "the template could give the key more than it has now");
        }
        tables.remove(book, account);
        Event closed = new Event.Closed(id);
        tables.tellAbout(id, holder -> closed);
        return Outcome.APPLIED;
    }

    Outcome grant(Move.Grant grant) {
        Account account = tables.account(grant.account());
        Holder holder = tables.holders.get(grant.holderId());
        if (account == null || holder == null || holder.severed || !account.id.isOpenTo(holder.region)) {
            return account == null ? NO_ACCOUNT : HolderRules.NO_HOLDER;
        }
        Book book = tables.book(account.id.policyId());
        if (grant.share().isNone() || book.expiryNanos(holder) <= tables.nowNanos) {
            return new Refused(Cause.NOT_NOW, "the share is empty, or the holder's time has passed");
        }
        boolean isNew = account.leaseOf(holder.id) == null;
        Lease lease =
                account.grant(holder.id, grant.share(), tables::newId, tables.epoch, book.version(), tables.now());
        if (lease == null) {
            return new Refused(Cause.OVERSUBSCRIBED, "the pool does not have that share");
        }
        if (isNew) {
            tables.countLeases(account.id, holder, 1);
        }
        tables.touch(account);
        tables.tell(holder, new Event.Granted(account.id, lease.id(), grant.share()));
        return Outcome.APPLIED;
    }

    Outcome takeBack(Move.Return move) {
        LeaseReturn report = move.report();
        Account account = tables.account(report.account());
        if (account == null) {
            return NO_ACCOUNT;
        }
        Book book = tables.book(account.id.policyId());
        if (report.policyVersion() > book.version()) {
            return new Refused(Cause.INVALID, "the return confirms a version that does not exist");
        }
        Outcome outcome = account.takeBack(move.holderId(), report, book.row.loweredVersion(), tables.now());
        if (outcome instanceof Outcome.Applied) {
            Holder holder = tables.holder(move.holderId());
            boolean ended = account.leaseOf(holder.id) == null;
            long serial =
                    ended ? Event.ReturnConfirmed.LEASE_ENDED : report.totals().serial();
            tables.touch(account);
            tables.tell(holder, new Event.ReturnConfirmed(account.id, report.leaseId(), serial));
            if (ended) {
                tables.countLeases(account.id, holder, -1);
                tables.purgeIfDrained(book);
            }
        }
        return outcome;
    }
}
