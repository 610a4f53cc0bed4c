package io.headgate.chaos.history;

import java.util.List;

/** All that the checkers see of a run. */
public record Evidence(History history, List<Observation> observations, List<Episode> episodes) {
    public List<Observation> succeeded(Observation.Kind... kinds) {
        return observations.stream()
                .filter(observation -> observation.is(kinds))
                .toList();
    }

    public Evidence with(History other) {
        return new Evidence(other, observations, episodes);
    }

    public Evidence with(List<Observation> others) {
        return new Evidence(history, others, episodes);
    }
}
