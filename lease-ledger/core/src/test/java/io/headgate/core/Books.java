package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.LeaseReturn;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A ledger driven by hand, with policy "p". */
final class Books {
    static final long SECOND = 1_000_000_000L;
    static final AccountId TEMPLATE = AccountId.template("p");
    static final AccountId KEY = new AccountId("p", 7);

    final Ledger ledger;
    long now;
    long term = 1;

    Books(Caps caps) {
        ledger = new Ledger(caps);
        apply(new Move.Found(new ClusterIdentity(1, new KeyDigest(2, 3))));
        apply(set(policy(10, 100)));
    }

    static Policy policy(long perSecond, long burst) {
        return Policy.of("p", "tenant", new Rate(perSecond, Duration.ofSeconds(1)), burst);
    }

    static Move set(Policy... policies) {
        return new Move.ApplyPolicies(
                Stream.of(policies).map(policy -> new PolicyVersion(policy, 0)).toList());
    }

    static Share share(long perSecond, long burst, long tokens) {
        return new Share(
                perSecond * 86_400 * Units.MICROS_PER_TOKEN,
                burst * Units.MICROS_PER_TOKEN,
                tokens * Units.MICROS_PER_TOKEN);
    }

    Outcome apply(Move move) {
        return ledger.apply(new Entry(term, now, now, List.of(move)), term).get(0);
    }

    long join(long nonce) {
        apply(new Move.Join(nonce, "us", "", 0));
        return ledger.tables.holderWithNonce(nonce).id;
    }

    Outcome.Cause refusal(Move move) {
        return apply(move) instanceof Outcome.Refused refused ? refused.cause() : null;
    }

    Move returnOf(AccountId account, long holder, Share cut) {
        Lease lease = ledger.tables.account(account).leaseOf(holder);
        return new Move.Return(
                holder,
                new LeaseReturn(
                        account,
                        lease.id(),
                        ledger.tables.book("p").version(),
                        lease.returned().plus(cut, 0)));
    }

    Share pool(AccountId account) {
        return ledger.tables.account(account).pool(new Moment(now, 0));
    }
}
