package io.headgate.core;

import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.log.RowKey;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.ApplyReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The replicated state: the same entries give the same ledger on every node. It refuses any move that would break
 * conservation, whoever proposed it, so the allocator may differ between releases. It is not thread-safe.
 */
public final class Ledger {
    final Tables tables;
    final HolderRules holderRules;

    final ControlPlane control;
    private final AccountRules accountRules;

    public Ledger() {
        this(Caps.DEFAULT);
    }

    Ledger(Caps caps) {
        tables = new Tables(caps);
        holderRules = new HolderRules(tables);
        control = new ControlPlane(tables);
        accountRules = new AccountRules(tables);
    }

    /** Applies an entry that committed in {@code raftTerm}, and returns one outcome for each move. */
    public List<Outcome> apply(Entry entry, long raftTerm) {
        if (entry.epoch() != raftTerm || raftTerm < tables.epoch) {
            // Its stamp comes from a clock that ran on while another leader renewed leases.
            return Collections.nCopies(
                    entry.moves().size(),
                    new Refused(Cause.STALE_EPOCH, "the leader changed before this was committed"));
        }
        tables.epoch = raftTerm;
        tables.nowNanos = Math.max(tables.nowNanos, entry.ledgerNanos());
        tables.calendarNanos = Math.max(tables.calendarNanos, entry.calendarNanos());
        if (tables.isOnHold() && tables.nowNanos >= tables.holdUntilNanos) {
            Restoration.endHold(tables);
        }
        List<Outcome> outcomes = new ArrayList<>(entry.moves().size());
        for (Move move : entry.moves()) {
            outcomes.add(apply(move));
        }
        return outcomes;
    }

    /** Loads one stored row into a new ledger. {@link Row} gives the order. */
    public void restore(Row row) {
        if (row instanceof Row.BlockRow block) {
            control.blocks.restore(block.block());
        } else {
            tables.restore(row);
        }
    }

    /** Hands over every row that has changed since the last call. */
    public void drainChanges(Consumer<Row> put, Consumer<RowKey> delete) {
        tables.drainChanges(put, delete);
    }

    /** Why an operator's move must not be proposed now: it is not theirs to make, or the ledger would refuse it. */
    public Optional<Refused> refusalOf(Move move, Identity identity) {
        return Optional.ofNullable(control.refusalOf(move, identity));
    }

    /** What an apply or a rollback that is not refused would do. */
    public ApplyReport preview(Move move) {
        return control.preview(move);
    }

    /** The policies in force, by id, with those of blocks. */
    public List<PolicyVersion> policies() {
        return tables.books.values().stream()
                .filter(book -> !book.row.deleted())
                .map(book -> book.row.current())
                .toList();
    }

    public Optional<PolicyVersion> policy(String id) {
        return Optional.ofNullable(tables.books.get(id))
                .filter(book -> !book.row.deleted())
                .map(book -> book.row.current());
    }

    /** Empty for a token that was never created, or has been revoked. */
    public Optional<Identity> identityOf(TokenHash hash) {
        return tables.tokens.identityOf(hash);
    }

    /** Empty if the credential proves nothing. */
    public Optional<Identity> identify(Credential credential) {
        if (credential instanceof Credential.Token token) {
            return identityOf(token.hash());
        } else if (credential instanceof Credential.Certified certified) {
            return Optional.of(certified.identity());
        }
        return credential instanceof Credential.Trusted ? Optional.of(Identity.ANONYMOUS) : Optional.empty();
    }

    public Optional<KeyDigest> digest() {
        return Optional.ofNullable(tables.identity).map(ClusterIdentity::digest);
    }

    /** Empty until the cluster is founded. */
    public Optional<ClusterIdentity> identity() {
        return Optional.ofNullable(tables.identity);
    }

    /** For how much longer a restored ledger grants nothing, or zero. */
    public long holdNanos() {
        return tables.isOnHold() ? tables.holdUntilNanos - tables.nowNanos : 0;
    }

    public long epoch() {
        return tables.epoch;
    }

    public long ledgerNanos() {
        return tables.nowNanos;
    }

    /** Includes deleted policies that still have leases. */
    public int policyCount() {
        return tables.books.size();
    }

    /** Leaves out templates. */
    public long accountCount() {
        return tables.accountCount();
    }

    public int holderCount() {
        return tables.holders.size();
    }

    private Outcome apply(Move move) {
        ClusterIdentity identity = tables.identity;
        if (move instanceof Move.Found found) {
            if (identity != null) {
                return new Refused(Cause.REPEATED, "the cluster has an identity already");
            }
            tables.identity = found.identity();
            return Outcome.APPLIED;
        } else if (identity == null) {
            return new Refused(Cause.NOT_NOW, "the cluster has no identity yet");
        } else if (tables.isOnHold() && (move instanceof Move.Grant || move instanceof Move.Fork)) {
            return new Refused(Cause.NOT_NOW, "leases from before the restore may still be in use");
        } else if (move instanceof Move.Compare) {
            return Outcome.APPLIED;
        } else if (move instanceof Move.Grant grant) {
            return accountRules.grant(grant);
        } else if (move instanceof Move.Return returned) {
            return accountRules.takeBack(returned);
        } else if (move instanceof Move.Fork fork) {
            return accountRules.fork(fork);
        } else if (move instanceof Move.Close close) {
            return accountRules.close(close.account());
        } else if (move instanceof Move.Renew renew) {
            return holderRules.renew(renew);
        } else if (move instanceof Move.Join join) {
            return holderRules.join(join, identity);
        } else if (move instanceof Move.Leave leave) {
            return holderRules.leave(leave.holderId());
        } else if (move instanceof Move.Expire expire) {
            return holderRules.expire(expire.holderId());
        }
        return control.apply(move);
    }
}
