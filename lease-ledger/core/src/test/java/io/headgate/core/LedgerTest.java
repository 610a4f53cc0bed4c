package io.headgate.core;

import static io.headgate.core.Books.KEY;
import static io.headgate.core.Books.SECOND;
import static io.headgate.core.Books.TEMPLATE;
import static io.headgate.core.Books.share;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.ReturnTotals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Books books = new Books(new Caps(3, 2, 2, 2, 20));
    private final long holder = books.join(1);

    @Test
    void grantBeyondThePoolIsRefusedInEachDimension() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(4, 40, 10)));

        assertThat(books.pool(TEMPLATE)).isEqualTo(share(6, 60, 60));
        assertThat(books.refusal(new Move.Grant(TEMPLATE, holder, share(7, 0, 0))))
                .isEqualTo(Cause.OVERSUBSCRIBED);
        assertThat(books.refusal(new Move.Grant(TEMPLATE, holder, share(0, 61, 0))))
                .isEqualTo(Cause.OVERSUBSCRIBED);
        books.apply(books.returnOf(TEMPLATE, holder, share(0, 40, 0)));
        assertThat(books.refusal(new Move.Grant(TEMPLATE, holder, share(0, 61, 61))))
                .isEqualTo(Cause.OVERSUBSCRIBED);
    }

    @Test
    void returnCountsOnceAndNeverForMoreThanTheLease() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(10, 100, 100)));
        Move returned = books.returnOf(TEMPLATE, holder, share(2, 30, 20));

        assertThat(books.apply(returned)).isEqualTo(Outcome.APPLIED);
        assertThat(books.refusal(returned)).isEqualTo(Cause.REPEATED);
        assertThat(books.refusal(books.returnOf(TEMPLATE, holder, share(0, 71, 0))))
                .isEqualTo(Cause.OVERSUBSCRIBED);
        assertThat(books.pool(TEMPLATE)).isEqualTo(share(2, 30, 20));
    }

    @Test
    void leaseExpiresOnlyInLedgerTimeAndComesBackEmpty() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(10, 100, 100)));
        books.now = 3 * SECOND;
        books.apply(new Move.Renew(holder, new Heartbeat(1, 0), 0));

        books.now = 13 * SECOND - 1;
        assertThat(books.refusal(new Move.Expire(holder))).isEqualTo(Cause.NOT_NOW);
        books.now++;
        assertThat(books.apply(new Move.Expire(holder))).isEqualTo(Outcome.APPLIED);
        assertThat(books.pool(TEMPLATE)).isEqualTo(share(10, 100, 0));
        assertThat(books.refusal(new Move.Grant(TEMPLATE, holder, share(1, 1, 0))))
                .isEqualTo(Cause.NOT_NOW);
    }

    @Test
    void heartbeatThatEchoesAnOldStampRenewsNothing() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(10, 100, 100)));
        books.now = 9 * SECOND;
        books.apply(new Move.Renew(holder, new Heartbeat(1, 0), 0));
        books.now = 10 * SECOND;

        assertThat(books.apply(new Move.Expire(holder))).isEqualTo(Outcome.APPLIED);
    }

    @Test
    void entryStampedInAnotherTermIsVoidAndDoesNotMoveTime() {
        List<Outcome> outcomes =
                books.ledger.apply(new Entry(1, 99 * SECOND, 99 * SECOND, List.of(new Move.Expire(holder))), 2);

        assertThat(((Outcome.Refused) outcomes.get(0)).cause()).isEqualTo(Cause.STALE_EPOCH);
        assertThat(books.ledger.ledgerNanos()).isZero();
    }

    @Test
    void accountClosesOnlyWhenWholeAndFull() {
        books.apply(new Move.Fork(KEY, "k"));
        books.apply(new Move.Grant(KEY, holder, share(0, 10, 10)));
        assertThat(books.refusal(new Move.Close(KEY))).isEqualTo(Cause.NOT_NOW);
        books.apply(books.returnOf(KEY, holder, share(0, 10, 0)));
        assertThat(books.refusal(new Move.Close(KEY))).isEqualTo(Cause.NOT_NOW);

        books.now = 2 * SECOND;

        assertThat(books.apply(new Move.Close(KEY))).isEqualTo(Outcome.APPLIED);
    }

    @Test
    void policyCreatedAgainStillCountsTheOldLeases() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(4, 40, 40)));
        books.apply(new Move.DeletePolicy("p"));
        assertThat(books.ledger.policies()).isEmpty();
        assertThat(Inspector.verify(books.ledger).draining()).isEqualTo(1);

        books.apply(Books.set(Books.policy(10, 100)));

        assertThat(books.pool(TEMPLATE)).isEqualTo(share(6, 60, 60));
    }

    @Test
    void applyIsAllOrNothingAndChangesNothingWhenNothingDiffers() {
        Move stale = new Move.ApplyPolicies(
                List.of(new PolicyVersion(replacing("q"), 0), new PolicyVersion(Books.policy(1, 1), 9)));

        assertThat(books.refusal(stale)).isEqualTo(Cause.STALE_VERSION);
        assertThat(books.refusal(Books.set(Books.policy(1, 1), replacing("q", "typo"))))
                .isEqualTo(Cause.INVALID);
        assertThat(books.refusal(Books.set(replacing("q", "r"), replacing("r", "q"))))
                .isEqualTo(Cause.INVALID);
        assertThat(books.apply(Books.set(Books.policy(10, 100))))
                .isEqualTo(new Outcome.PoliciesApplied(
                        List.of(new Outcome.PolicyResult("p", 1, Outcome.Change.UNCHANGED))));
        assertThat(books.ledger.policies()).containsExactly(new PolicyVersion(Books.policy(10, 100), 1));
    }

    @Test
    void eachTableRefusesPastItsCap() {
        books.join(2);
        books.apply(new Move.Fork(KEY, ""));
        books.apply(new Move.Fork(new AccountId("p", 8), ""));

        assertThat(books.refusal(new Move.Join(3, "us", "", 0))).isEqualTo(Cause.FULL);
        assertThat(books.refusal(new Move.Fork(new AccountId("p", 9), ""))).isEqualTo(Cause.FULL);
        assertThat(books.refusal(Books.set(replacing("a"), replacing("b"), replacing("c"))))
                .isEqualTo(Cause.FULL);
    }

    @Test
    void holderTooFarBehindLosesItsStreamButItsLeasesStillCount() {
        books.apply(new Move.Grant(TEMPLATE, holder, share(10, 100, 100)));

        for (int beat = 1; beat <= 30; beat++) {
            books.apply(new Move.Renew(holder, new Heartbeat(beat, 0), 0));
        }

        assertThat(books.ledger.tables.holder(holder).outbox.size()).isZero();
        assertThat(books.refusal(new Move.Renew(holder, new Heartbeat(99, 0), 0)))
                .isEqualTo(Cause.UNKNOWN);
        assertThat(books.pool(TEMPLATE)).isEqualTo(Share.NONE);
    }

    @Test
    void verifyFindsLeasesAboveTheLimitAndTokensOutsideTheBurst() {
        Lease tooLarge = new Lease(99, holder, 1, 0, 101 * Units.MICROS_PER_TOKEN, 0, 1, ReturnTotals.NONE);

        books.ledger.restore(new Row.AccountRow(KEY, "k", 1, 0, 0, List.of(), List.of(tooLarge)));

        assertThat(Inspector.verify(books.ledger).violations())
                .hasSize(2)
                .allMatch(text -> text.startsWith("policy p, key digest:"));
    }

    @Test
    void leaderRefusesOperatorsPastItsQueue() {
        Leader leader = new Leader(books.ledger, 2, new ClusterIdentity(9, new KeyDigest(9, 9)), 0);
        List<Outcome> outcomes = new ArrayList<>();

        for (int i = 0; i <= Leader.MAX_QUEUED_REQUESTS; i++) {
            leader.submit(new Move.DeletePolicy("p"), outcomes::add);
        }

        assertThat(outcomes).singleElement().extracting("cause").isEqualTo(Cause.FULL);
    }

    private static Policy replacing(String id, String... others) {
        return Policy.of(id, "tenant", new Rate(1, Duration.ofSeconds(1)), 1).toBuilder()
                .replaces(List.of(others))
                .build();
    }
}
