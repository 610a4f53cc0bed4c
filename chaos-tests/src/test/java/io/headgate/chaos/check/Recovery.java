package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.READ;
import static io.headgate.chaos.history.Observation.Kind.WRITE;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Episode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.History;
import io.headgate.chaos.history.Observation;
import io.headgate.chaos.workload.Plans;
import io.headgate.simulator.check.Admission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** Within {@link #LIMIT} of each healing, the whole service is back. */
public final class Recovery implements Checker {
    public static final Duration LIMIT = Duration.ofSeconds(30);

    /** More than a key could get in the window, burst and all, if a third of its rate were stranded. */
    private static final double MOST_OF_THE_RATE = 0.85;

    private static final Duration WINDOW = Duration.ofSeconds(3);

    @Override
    public Finding check(Evidence evidence) {
        List<Double> seconds = new ArrayList<>();
        for (Episode episode : evidence.episodes()) {
            Map<String, OptionalLong> signs = signs(evidence, episode);
            List<String> late = signs.keySet().stream()
                    .filter(sign -> signs.get(sign).orElse(Long.MAX_VALUE) > episode.healedNanos() + LIMIT.toNanos())
                    .toList();
            if (!late.isEmpty()) {
                return Finding.violated(
                        "%d s after \"%s\", still missing: %s", LIMIT.toSeconds(), episode.faults(), late);
            }
            seconds.add((recoveredNanos(evidence, episode).getAsLong() - episode.healedNanos()) / 1e9);
        }
        Collections.sort(seconds);
        return seconds.isEmpty()
                ? Finding.unknown("there was no fault")
                : Finding.holds(
                        "%d recoveries: median %.1f s, slowest %.1f s, of %d s allowed",
                        seconds.size(),
                        seconds.get(seconds.size() / 2),
                        seconds.get(seconds.size() - 1),
                        LIMIT.toSeconds());
    }

    /** After the last healing: a region that admits nothing, a key at half its rate, and no acknowledged write. */
    @Override
    public List<Evidence> plant(Evidence passed) {
        long healedNanos = passed.episodes().get(passed.episodes().size() - 1).healedNanos();
        History history = passed.history();
        Predicate<Call> before = call -> call.sentNanos() <= healedNanos;
        Set<Long> fifthsOfSeconds = new HashSet<>();
        return List.of(
                passed.with(history.where(before.or(call -> !call.region().equals(Cluster.REGIONS.get(0))))),
                passed.with(history.where(
                        before.or(call -> !call.ask().policyId().equals(Plans.SATURATED.id())
                                || (call.admitted() && fifthsOfSeconds.add(call.receivedNanos() / 200_000_000))))),
                passed.with(passed.observations().stream()
                        .filter(observation -> observation.sentNanos() <= healedNanos || !observation.is(WRITE))
                        .toList()));
    }

    /** When the last sign of recovery was seen, if all have been. */
    public static OptionalLong recoveredNanos(Evidence evidence, Episode episode) {
        Collection<OptionalLong> signs = signs(evidence, episode).values();
        return signs.contains(OptionalLong.empty())
                ? OptionalLong.empty()
                : signs.stream().mapToLong(OptionalLong::getAsLong).max();
    }

    private static Map<String, OptionalLong> signs(Evidence evidence, Episode episode) {
        History since = evidence.history().sentAfter(episode.healedNanos());
        Map<String, OptionalLong> signs = new LinkedHashMap<>();
        for (String region : Cluster.REGIONS) {
            signs.put(
                    "a whole burst in " + region,
                    since.under(Plans.PROBE.id()).in(region).admissions().stream()
                            .mapToLong(Admission::latestNanos)
                            .min());
        }
        signs.put(
                "most of a busy key's rate",
                since.under(Plans.SATURATED.id())
                        .firstWindowAdmitting(MOST_OF_THE_RATE * Plans.SATURATED.refillIn(WINDOW), WINDOW));
        signs.put("a write", first(evidence, episode, each -> each.is(WRITE)));
        for (String id : episode.members()) {
            signs.put(
                    "a read through " + id,
                    first(
                            evidence,
                            episode,
                            each -> each.is(READ) && each.coordinator().equals(id)));
        }
        signs.put("every replica up to date", first(evidence, episode, each -> Replicas.allAgree(each, episode)));
        return signs;
    }

    private static OptionalLong first(Evidence evidence, Episode after, Predicate<Observation> test) {
        return evidence.observations().stream()
                .filter(observation -> observation.sentNanos() > after.healedNanos())
                .filter(test)
                .mapToLong(Observation::receivedNanos)
                .min();
    }
}
