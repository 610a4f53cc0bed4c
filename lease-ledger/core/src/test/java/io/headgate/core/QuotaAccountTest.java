package io.headgate.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.AccountId;
import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.log.Lease;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Window;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class QuotaAccountTest {
    private static final long SECOND = 1_000_000_000L;
    private static final AccountId KEY = new AccountId("p", 7);
    private static final Algorithm MINUTES = new Algorithm.FixedWindow(new Window.Every(Duration.ofMinutes(1)));

    @Test
    void tokensReturnedFromTheNextWindowWaitUntilTheLedgerIsInIt() {
        Account account = account(MINUTES);
        Lease lease = grant(account, 1, Share.ofTokens(100), at(0));

        ReturnTotals totals = lease.returned().plus(new Share(0, 100, 70), 60 * SECOND);
        account.takeBack(1, new LeaseReturn(KEY, lease.id(), 1, totals), 0, at(59));

        assertThat(account.pool(at(59)).tokens()).isZero();
        assertThat(account.pool(at(60)).tokens()).isEqualTo(70);
        assertThat(account.pool(at(120)).tokens()).isEqualTo(100);
    }

    @Test
    void leaseThatExpiresAtTheVeryEndOfAWindowCountsInTheNextToo() {
        Account account = account(MINUTES);
        grant(account, 1, Share.ofTokens(40), at(0));

        account.release(1, new Moment(0, 60 * SECOND - 1));

        assertThat(account.pool(at(119)).tokens()).isEqualTo(60);
        assertThat(account.pool(at(120)).tokens()).isEqualTo(100);
    }

    @Test
    void spentBurstIsNeverLeased() {
        assertThat(grant(account(MINUTES), 1, new Share(0, 10, 9), at(0))).isNull();
    }

    @Test
    void manyExpiriesTakeBoundedRoomAndNoneComesBackEarly() {
        Account account = account(new Algorithm.SlidingWindow(Duration.ofSeconds(200)));
        for (int second = 0; second < 100; second++) {
            grant(account, second, Share.ofTokens(1), at(second));
            account.release(second, at(second));
        }

        assertThat(account.toRow().spent()).hasSizeLessThanOrEqualTo(16);
        for (int second = 0; second < 100; second++) {
            assertThat(account.pool(at(200 + second)).tokens()).isLessThanOrEqualTo(second);
        }
        assertThat(account.isWholeAndFull(at(316))).isTrue();
    }

    @Test
    void endlessExpiriesDoNotKeepOldOnesFromComingBack() {
        Account account = account(new Algorithm.SlidingWindow(Duration.ofSeconds(50)));

        for (int second = 0; second < 1_000; second++) {
            assertThat(account.pool(at(second)).tokens()).isGreaterThanOrEqualTo(100 - 55);
            grant(account, second, Share.ofTokens(1), at(second));
            account.release(second, at(second));
        }
    }

    private static Account account(Algorithm algorithm) {
        return new Account(new Row.AccountRow(KEY, "", 0, 0, 0, List.of(), List.of()), new Limit(0, 100), algorithm);
    }

    private static Lease grant(Account account, long holderId, Share share, Moment now) {
        return account.grant(holderId, share, () -> holderId + 1, 1, 1, now);
    }

    private static Moment at(int second) {
        return new Moment(second * SECOND, second * SECOND);
    }
}
