package io.headgate.chaos;

import io.headgate.chaos.faults.Mix;
import io.headgate.chaos.workload.Plans;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

@ExtendWith(NeedsContainers.class)
class MixedFaultsTest {
    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("minutes", 1));
    private static final Duration ROOM_FOR_LONG_PAUSES = Duration.ofMinutes(5);

    @RegisterExtension
    static final Run RUN = Run.inContainers(Plans.ALL, Integer.getInteger("coordinators", 5));

    @Test
    void everyCheckerPassesThroughASeededMixOfFaults() throws Exception {
        Mix mix = new Mix(Chaos.SEED, ScriptedFaultsTest.chosenFaults(LENGTH.compareTo(ROOM_FOR_LONG_PAUSES) >= 0));

        Chaos.play(RUN, chaos -> {
            long endNanos = System.nanoTime() + LENGTH.toNanos();
            while (System.nanoTime() < endNanos) {
                chaos.strike(mix.next());
            }
        });
    }
}
