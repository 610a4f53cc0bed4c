package io.headgate.core;

import static io.headgate.core.Books.KEY;
import static io.headgate.core.Books.SECOND;
import static io.headgate.core.Books.TEMPLATE;
import static io.headgate.core.Books.policy;
import static io.headgate.core.Books.set;
import static io.headgate.core.Books.share;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.Share;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Window;
import io.headgate.model.stream.Heartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestorationTest {
    private static final Move.Note RECORD = new Move.Note(AuditRecord.Operation.CLUSTER_RESTORE, "c1", "", Orders.ANN);

    private final Books old = new Books(Caps.DEFAULT);

    @Test
    void nothingIsGrantedUntilOldLeasesHaveLapsedAndThenEveryPoolIsEmpty() {
        old.apply(new Move.Grant(TEMPLATE, old.join(1), share(5, 50, 50)));
        old.apply(new Move.Fork(KEY, "acme"));
        Ledger ledger = restore(Duration.ZERO);
        assertThat(ledger.holderCount() + ledger.accountCount()).isZero();
        assertThat(ledger.identity())
                .contains(new ClusterIdentity(99, old.ledger.digest().orElseThrow()));
        assertThat(ledger.policies()).isEqualTo(old.ledger.policies());

        apply(ledger, 0, new Move.Join(2, "us", "", 0));
        apply(ledger, 0, set(Orders.named("lost", 100)));
        Move grant = new Move.Grant(TEMPLATE, ledger.tables.holderWithNonce(2).id, share(5, 50, 0));
        apply(ledger, 3 * SECOND, new Move.Renew(ledger.tables.holderWithNonce(2).id, new Heartbeat(1, 0), 0));
        assertThat(apply(ledger, 10 * SECOND - 1, grant)).isInstanceOf(Outcome.Refused.class);
        assertThat(ledger.holdNanos()).isEqualTo(1);

        assertThat(apply(ledger, 10 * SECOND, grant)).isEqualTo(Outcome.APPLIED);
        assertThat(ledger.tables.account(TEMPLATE).pool(ledger.tables.now())).isEqualTo(share(5, 50, 0));
        assertThat(ledger.tables.account(AccountId.template("lost")).pool(ledger.tables.now()))
                .isEqualTo(share(10, 100, 0));
        assertThat(Inspector.verify(ledger).violations()).isEmpty();
    }

    @Test
    void theHoldCoversALeaseThatHasSinceBeenShortened() {
        old.apply(set(lasting(60)));
        old.now = 20 * SECOND;
        old.apply(set(lasting(5)));
        old.now = 30 * SECOND;
        old.apply(new Move.Compare(1));

        assertThat(restore(Duration.ofSeconds(1)).holdNanos()).isEqualTo(50 * SECOND);
    }

    @Test
    void theHoldCoversAVersionThatMayHaveComeIntoForce() {
        old.apply(Orders.apply(Orders.at(5_000, lasting(60))));

        assertThat(restore(Duration.ZERO).holdNanos()).isEqualTo(60 * SECOND);
    }

    @Test
    void aDeletedPolicyCountsForTheHoldAndIsThenGone() {
        old.apply(set(lasting(60)));
        old.apply(new Move.Grant(TEMPLATE, old.join(1), share(5, 50, 50)));
        old.apply(new Move.DeletePolicy("p"));
        Ledger ledger = restore(Duration.ZERO);

        assertThat(ledger.holdNanos()).isEqualTo(60 * SECOND);
        assertThat(ledger.policyCount()).isZero();
    }

    @Test
    void theOperatorCanLengthenTheHold() {
        assertThat(restore(Duration.ofHours(1)).holdNanos()).isEqualTo(3_600 * SECOND);
    }

    @Test
    void aLongQuotaStartsSpentOrWithTheUsageOfTheBackupAndAShortOneAlwaysSpent() {
        AccountId used = new AccountId("daily", 7);
        old.apply(set(
                Policy.of("daily", "tenant", new Algorithm.FixedWindow(new Window.Every(Duration.ofDays(1))), 100),
                Policy.of("hourly", "tenant", new Algorithm.SlidingWindow(Duration.ofHours(1)), 100)));
        old.apply(new Move.Fork(used, "acme"));
        assertThat(old.apply(new Move.Grant(used, old.join(1), share(0, 30, 30))))
                .isEqualTo(Outcome.APPLIED);
        List<Row> rows = backup();
        Restoration keeping = new Restoration(true);
        Ledger kept = restore(rows, Duration.ZERO, keeping);
        Ledger spent = restore(rows, Duration.ZERO, new Restoration(false));
        List.of(kept, spent).forEach(ledger -> apply(ledger, 10 * SECOND, new Move.Compare(1)));

        assertThat(keeping.enforcedLongQuotas()).containsExactly("daily");
        assertThat(poolOf(kept, used)).isEqualTo(share(0, 100, 70));
        assertThat(poolOf(kept, AccountId.template("daily"))).isEqualTo(share(0, 100, 100));
        assertThat(poolOf(kept, AccountId.template("hourly"))).isEqualTo(share(0, 100, 0));
        assertThat(spent.accountCount()).isZero();
        assertThat(poolOf(spent, AccountId.template("daily"))).isEqualTo(share(0, 100, 0));
        assertThat(Inspector.verify(kept).violations()).isEmpty();
    }

    private static Share poolOf(Ledger ledger, AccountId id) {
        return ledger.tables.account(id).pool(ledger.tables.now());
    }

    private static Policy lasting(int seconds) {
        return policy(10, 100).toBuilder()
                .leaseDuration(Duration.ofSeconds(seconds))
                .build();
    }

    private static Outcome apply(Ledger ledger, long now, Move move) {
        return ledger.apply(new Entry(1, now, now, List.of(move)), 1).get(0);
    }

    private Ledger restore(Duration leastHold) {
        return restore(backup(), leastHold, new Restoration(true));
    }

    private List<Row> backup() {
        List<Row> rows = new ArrayList<>();
        old.ledger.drainChanges(rows::add, key -> {});
        return rows;
    }

    private static Ledger restore(List<Row> rows, Duration leastHold, Restoration restoration) {
        List<Class<?>> order = List.of(Row.class.getPermittedSubclasses());

        rows.stream()
                .sorted(Comparator.comparingInt(row -> order.indexOf(row.getClass())))
                .forEach(restoration::add);
        return restoration.finish(99, leastHold, RECORD, row -> {}, key -> {});
    }
}
