package io.headgate.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MixTest {
    private static final int EPISODES = Fault.values().length;

    @Test
    void aSeedFixesTheEpisodesAndTheyCoverEveryFault() {
        assertThat(episodes(7)).isEqualTo(episodes(7)).isNotEqualTo(episodes(8));
        assertThat(episodes(7).stream().flatMap(List::stream)).contains(Fault.values());
        assertThat(episodes(7)).anyMatch(faults -> faults.size() == 2);
    }

    private static List<List<Fault>> episodes(long seed) {
        return Stream.generate(new Mix(seed, List.of(Fault.values()))::next)
                .limit(EPISODES)
                .toList();
    }
}
