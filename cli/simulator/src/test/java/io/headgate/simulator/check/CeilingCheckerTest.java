package io.headgate.simulator.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CeilingCheckerTest {
    private static final long SECOND = 1_000_000_000L;
    private static final long TOKEN_NANOS = SECOND / 500;

    private final CeilingChecker checker = new CeilingChecker(30_000, Duration.ofMinutes(1), 6_000);

    @Test
    void anEmptyHistoryIsUnknownAndDoesNotPass() {
        Verdict verdict = checker.check(List.of());

        assertThat(verdict.status()).isEqualTo(Verdict.Status.UNKNOWN);
        assertThat(verdict.holds()).isFalse();
    }

    @Test
    void roomUnderTheCeilingIsANegativeOvershoot() {
        Verdict verdict = checker.check(List.of(at(0, 1_000), at(SECOND, 2_000)));

        assertThat(verdict)
                .isEqualTo(new Verdict(Verdict.Status.HOLDS, -3_500, new Verdict.Interval(0, SECOND, 3_000)));
    }

    @Test
    void theBurstAndEveryRefilledTokenFitExactly() {
        Verdict verdict = checker.check(atTheCeilingFor(600));

        assertThat(verdict.holds()).isTrue();
        assertThat(verdict.maxOvershoot()).isZero();
    }

    @Test
    void oneTokenTooManyInAShortIntervalOfAQuietHourIsRejected() {
        long start = 1_800 * SECOND;
        List<Admission> history =
                List.of(at(0, 1), at(start, 3_000), at(start + TOKEN_NANOS, 3_002), at(3_600 * SECOND, 1));

        assertThat(checker.check(history))
                .isEqualTo(new Verdict(
                        Verdict.Status.VIOLATED, 1, new Verdict.Interval(start, start + TOKEN_NANOS, 6_002)));
    }

    @Test
    void oneTokenTooManyThatOnlyTheWholeHistoryShowsIsRejected() {
        List<Admission> history = atTheCeilingFor(600);
        history.add(at(600 * SECOND, 1));

        assertThat(checker.check(history))
                .isEqualTo(new Verdict(Verdict.Status.VIOLATED, 1, new Verdict.Interval(0, 600 * SECOND, 306_001)));
        assertThat(checker.check(history.subList(1, history.size())).holds()).isTrue();
    }

    @Test
    void oneNanosecondEarlyIsRejectedEvenAtTheLargestLimit() {
        long burst = 1_000_000_000_000L;
        Duration year = Duration.ofDays(366);
        CeilingChecker slow = new CeilingChecker(1, year, burst);

        assertThat(slow.check(List.of(at(0, burst), at(year.toNanos(), 1))).holds())
                .isTrue();
        Verdict early = slow.check(List.of(at(0, burst), at(year.toNanos() - 1, 1)));
        assertThat(early.status()).isEqualTo(Verdict.Status.VIOLATED);
        assertThat(early.maxOvershoot()).isPositive();
    }

    @Test
    void aSlowResponseIsGivenTheBenefitOfTheDoubt() {
        assertThat(checker.check(List.of(at(0, 6_000), new Admission(0, SECOND, 500)))
                        .holds())
                .isTrue();
        assertThat(checker.check(List.of(at(0, 6_000), new Admission(0, SECOND, 501)))
                        .holds())
                .isFalse();
    }

    @Test
    void agreesWithTryingEveryIntervalOnRandomHistories() {
        Set<Verdict.Status> seen = EnumSet.noneOf(Verdict.Status.class);
        for (int seed = 0; seed < 3_000; seed++) {
            Random random = new Random(seed);
            long tokens = random.nextInt(6);
            long periodNanos = 1L + random.nextInt(7);
            long burst = random.nextInt(25);
            List<Admission> history = randomHistory(random);
            long worstParts = Long.MIN_VALUE;
            for (long start = -20; start <= 40; start++) {
                for (long end = start; end <= 40; end++) {
                    long parts = (costInside(history, start, end) - burst) * periodNanos - tokens * (end - start);
                    worstParts = Math.max(worstParts, parts);
                }
            }

            Verdict verdict = new CeilingChecker(tokens, Duration.ofNanos(periodNanos), burst).check(history);

            Verdict.Interval worst = verdict.worst();
            assertThat(verdict.holds()).as("seed %d", seed).isEqualTo(worstParts <= 0);
            assertThat(verdict.maxOvershoot()).as("seed %d", seed).isEqualTo((double) worstParts / periodNanos);
            assertThat((worst.admittedCost() - burst) * periodNanos - tokens * (worst.endNanos() - worst.startNanos()))
                    .as("seed %d", seed)
                    .isEqualTo(worstParts);
            seen.add(verdict.status());
        }
        assertThat(seen).containsExactly(Verdict.Status.HOLDS, Verdict.Status.VIOLATED);
    }

    @Test
    void nonsenseIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> new Admission(1, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> new Admission(0, 0, -1));
        assertThatIllegalArgumentException().isThrownBy(() -> new CeilingChecker(1, Duration.ZERO, 1));
    }

    private static List<Admission> randomHistory(Random random) {
        List<Admission> history = new ArrayList<>();
        int longestSpan = random.nextInt(20);
        for (int left = 1 + random.nextInt(25); left > 0; left--) {
            long earliest = random.nextInt(40) - 20L;
            history.add(new Admission(earliest, earliest + random.nextInt(longestSpan + 1), random.nextInt(6)));
        }
        return history;
    }

    private static long costInside(List<Admission> history, long start, long end) {
        long cost = 0;
        for (Admission each : history) {
            cost += each.earliestNanos() >= start && each.latestNanos() <= end ? each.cost() : 0;
        }
        return cost;
    }

    private static List<Admission> atTheCeilingFor(long seconds) {
        List<Admission> history = new ArrayList<>(List.of(at(0, 6_000)));
        for (long nanos = TOKEN_NANOS; nanos <= seconds * SECOND; nanos += TOKEN_NANOS) {
            history.add(at(nanos, 1));
        }
        return history;
    }

    private static Admission at(long nanos, long cost) {
        return new Admission(nanos, nanos, cost);
    }
}
