package io.headgate.simulator.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IdealBucketTest {
    private final IdealBucket bucket = new IdealBucket(3, Duration.ofSeconds(1), 5);

    @Test
    void startsFullAndARefusalTakesNothing() {
        assertThat(bucket.admit(-7, 6)).isFalse();
        assertThat(bucket.admit(-7, 5)).isTrue();
        assertThat(bucket.admit(-7, 1)).isFalse();
    }

    @Test
    void refillsWithoutRounding() {
        assertThat(bucket.admit(0, 5)).isTrue();
        assertThat(bucket.admit(333_333_333, 1)).isFalse();
        assertThat(bucket.admit(333_333_334, 1)).isTrue();
        assertThat(bucket.admit(1_000_000_000, 2)).isTrue();
    }

    @Test
    void holdsOnlyTheBurstAfterTenIdleYears() {
        long later = Duration.ofDays(3_650).toNanos();

        assertThat(bucket.admit(0, 5)).isTrue();
        assertThat(bucket.admit(later, 6)).isFalse();
        assertThat(bucket.admit(later, 5)).isTrue();
    }

    @Test
    void requestsOutOfOrderAreAnError() {
        bucket.admit(10, 1);

        assertThatIllegalArgumentException().isThrownBy(() -> bucket.admit(9, 1));
    }

    @Test
    void admitsExactlyWhatTheCeilingLeavesRoomFor() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            Duration period = Duration.ofNanos(1 + random.nextInt(30));
            IdealBucket ideal = new IdealBucket(3, period, 10);
            CeilingChecker checker = new CeilingChecker(3, period, 10);
            List<Admission> admitted = new ArrayList<>();
            for (long nanos = 0; nanos < 200; nanos += random.nextInt(8)) {
                Admission request = new Admission(nanos, nanos, 1 + random.nextInt(6));
                admitted.add(request);
                boolean fits = checker.check(admitted).holds();

                assertThat(ideal.admit(nanos, request.cost()))
                        .as("seed %d", seed)
                        .isEqualTo(fits);

                if (!fits) {
                    admitted.remove(admitted.size() - 1);
                }
            }
        }
    }
}
