package io.headgate.simulator.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The production code under random faults. {@code -Dseeds} and {@code -Dfirst.seed} choose a longer run, or one seed. */
class SeededFaultsTest {
    private static final long FIRST_SEED = Long.getLong("first.seed", 0);
    private static final long SEEDS = Long.getLong("seeds", 500);

    @Test
    void noSeedOvershootsOrStrandsCapacity() {
        Map<Long, String> faults = new ConcurrentSkipListMap<>();
        LongAdder admissions = new LongAdder();
        LongAdder emergencyAdmissions = new LongAdder();
        LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).parallel().forEach(seed -> {
            Trial.Result result = Trial.run(seed);
            admissions.add(result.admissions());
            emergencyAdmissions.add(result.emergencyAdmissions());
            if (result.fault() != null) {
                faults.put(seed, result.fault());
            }
        });
        System.out.printf(
                "%d seeds from %d: %d faults, %d admissions, %d of them from a reserve%n",
                SEEDS, FIRST_SEED, faults.size(), admissions.sum(), emergencyAdmissions.sum());

        assertThat(faults).as("faults by seed").isEmpty();
        assertThat(admissions.sum()).isGreaterThan(SEEDS);
    }

    @Test
    void seedReplaysExactly() {
        for (long seed = 0; seed < 10; seed++) {
            assertThat(Trial.run(seed)).isEqualTo(Trial.run(seed)).isNotEqualTo(Trial.run(seed + 10));
        }
    }
}
