package io.headgate.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded properties. A failure names its seed. */
class ShareArithmeticTest {
    static LongStream seeds() {
        return LongStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void splittingAndMergingConservesEverything(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < 1_000; i++) {
            Share whole = anyShare(random);
            Share keep = anyShare(random);

            Share cut = whole.beyond(keep);
            Share left = whole.minus(cut);

            assertThat(left.plus(cut)).isEqualTo(whole);
            assertThat(keep.covers(left)).isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void leasesCutInProportionFitALoweredLimit(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < 1_000; i++) {
            Share whole = anyShare(random);
            Share one = whole.beyond(anyShare(random));
            Limit old = new Limit(whole.rate(), whole.burst());
            Limit lower = new Limit(upTo(old.rate(), random), upTo(old.burst(), random));

            Share kept = lower.keptOf(one, old).plus(lower.keptOf(whole.minus(one), old));

            assertThat(kept.rate()).isBetween(lower.rate() - 1, lower.rate());
            assertThat(kept.burst()).isBetween(lower.burst() - 1, lower.burst());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void refillNeverExceedsTheRateOnTheFastestClockAndStaysCloseToIt(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < 1_000; i++) {
            long rate = upTo(Units.MAX_RATE, random);
            long nanos = upTo(Duration.ofDays(70 * 365).toNanos(), random);
            BigInteger exact = BigInteger.valueOf(rate)
                    .multiply(BigInteger.valueOf(nanos))
                    .divide(BigInteger.valueOf(Units.NANOS_PER_DAY));

            long earned = Refill.at(rate).earned(nanos, 0);

            assertThat(earned).isBetween(0L, Refill.SATURATED);
            assertThat(BigInteger.valueOf(earned).multiply(BigInteger.valueOf(1_001)))
                    .isLessThanOrEqualTo(exact.add(BigInteger.ONE).multiply(BigInteger.valueOf(1_000)));
            assertThat((double) earned)
                    .isGreaterThanOrEqualTo(Math.min(Units.MAX_BURST_MICROS, exact.doubleValue() * 0.9988 - 2));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void refillInManyStepsEqualsRefillInOne(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Refill refill = Refill.at(upTo(Units.MAX_RATE, random));
        long total = 0;
        long earned = 0;
        long carry = 0;
        for (int i = 0; i < 1_000; i++) {
            long nanos = upTo(1_000_000_000, random);
            earned += refill.earned(nanos, carry);
            carry = refill.carry(nanos, carry);
            total += nanos;
        }
        assertThat(earned).isEqualTo(refill.earned(total, 0));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void promisedTimeToEarnIsNeverEarly(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int i = 0; i < 1_000; i++) {
            Refill refill = Refill.at(1 + upTo(Units.MAX_RATE - 1, random));
            long micros = upTo(Units.MAX_BURST_MICROS, random);
            long nanos = refill.nanosToEarn(micros);
            if (nanos < Refill.SATURATED) {
                assertThat(refill.earned(nanos, 0)).isGreaterThanOrEqualTo(micros);
            }
        }
    }

    @Test
    void noRateNeverEarns() {
        assertThat(Refill.NONE.nanosToEarn(1)).isEqualTo(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @CsvSource({"-1,0,0", "0,1,2", "0,1,-1", "9223372036854775807,0,0", "0,9223372036854775807,0"})
    void shareOutsideItsBoundsCannotExist(long rate, long burst, long tokens) {
        assertThatThrownBy(() -> new Share(rate, burst, tokens)).isInstanceOf(IllegalArgumentException.class);
    }

    private static Share anyShare(SplittableRandom random) {
        long burst = upTo(Units.MAX_BURST_MICROS, random);
        return new Share(upTo(Units.MAX_RATE, random), burst, upTo(burst, random));
    }

    /** Of every magnitude, and often at the edge. */
    private static long upTo(long most, SplittableRandom random) {
        return random.nextInt(8) == 0 ? most : random.nextLong(most + 1) >> random.nextInt(60);
    }
}
