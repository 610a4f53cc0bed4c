package io.headgate.simulator.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The production code under random faults. {@code -Dseeds} and {@code -Dfirst.seed} choose a longer run, or one seed. */
class SeededFaultsTest {
    private static final long FIRST_SEED = Long.getLong("first.seed", 0);
    private static final long SEEDS = Long.getLong("seeds", 100);

    @ParameterizedTest
    @EnumSource
    void noSeedOvershootsOrStrandsCapacity(Trial.Kind kind) {
        Map<Long, String> faults = new ConcurrentSkipListMap<>();
        LongAdder admissions = new LongAdder();
        LongAdder emergencyAdmissions = new LongAdder();
        LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).parallel().forEach(seed -> {
            Trial.Result result = Trial.run(kind, seed);
            admissions.add(result.admissions());
            emergencyAdmissions.add(result.emergencyAdmissions());
            if (result.fault() != null) {
                faults.put(seed, result.fault());
            }
        });
        System.out.printf(
                "%s, %d seeds from %d: %d faults, %d admissions, %d of them from a reserve%n",
                kind, SEEDS, FIRST_SEED, faults.size(), admissions.sum(), emergencyAdmissions.sum());

        assertThat(faults).as("faults by seed").isEmpty();
        assertThat(admissions.sum()).isGreaterThan(SEEDS);
    }

    /** In these, a debit is refunded after its empty burst has moved between holders, and has filled. */
    @ParameterizedTest
    @ValueSource(longs = {1679, 2807, 5071})
    void grantDoesNotReviveARefund(long seed) {
        assertThat(Trial.run(Trial.Kind.SETTLED_TOKEN_BUCKET, seed).fault()).isNull();
    }

    @Test
    void seedReplaysExactly() {
        for (Trial.Kind kind : Trial.Kind.values()) {
            assertThat(Trial.run(kind, 1)).isEqualTo(Trial.run(kind, 1)).isNotEqualTo(Trial.run(kind, 2));
        }
    }
}
