package io.headgate.simulator.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DebtsTest {
    @Test
    void theHighestOvershootIsTheCeilingCheckers() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            // Every third limit is so large that a refill does not fit in a long.
            long scale = seed % 3 == 0 ? 1_000_000_007 : 1;
            long tokens = (1 + random.nextInt(5)) * scale;
            Duration period = Duration.ofNanos((1 + random.nextInt(30)) * scale * (scale == 1 ? 1 : 1_000));
            long burst = 10 * scale;
            Debts debts = new Debts(tokens, period, burst, 2);
            List<Admission> admissions = new ArrayList<>();
            double highest = Double.NEGATIVE_INFINITY;
            long nanos = 0;
            for (int i = 0; i < 40; i++) {
                nanos += random.nextLong(2 * period.toNanos());
                long cost = 1 + random.nextLong(6 * scale);
                admissions.add(new Admission(nanos, nanos, cost));
                debts.at(nanos).charge(1, cost);
                highest = Math.max(highest, debts.overshoot(1));
            }

            Verdict verdict = new CeilingChecker(tokens, period, burst).check(admissions);

            assertThat(highest).as("seed %d", seed).isCloseTo(verdict.maxOvershoot(), withinPercentage(1e-9));
            assertThat(highest <= 0).as("seed %d", seed).isEqualTo(verdict.holds());
            assertThat(debts.overshoot(0)).isEqualTo((double) -burst);
        }
    }

    @Test
    void oneNanosecondTooEarlyInAYearIsAnOvershoot() {
        Duration year = Duration.ofDays(365);
        Debts debts = new Debts(1, year, 1, 1);
        debts.at(0).charge(0, 1);

        debts.at(year.toNanos() - 1).charge(0, 1);

        assertThat(debts.overshoot(0)).isPositive();
        assertThat(debts.at(2 * year.toNanos() - 1).isClear()).isFalse();
        assertThat(debts.at(2 * year.toNanos()).isClear()).isTrue();
    }

    @Test
    void aRefillBeyondALongFillsTheBucket() {
        Debts debts = new Debts(Long.MAX_VALUE, Duration.ofNanos(1), 5, 1);
        debts.at(0).charge(0, 5);

        assertThat(debts.at(1_000).isClear()).isTrue();
    }
}
