package io.headgate.chaos.check;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** What several checkers do with observations. */
final class Observations {
    private Observations() {}

    /** Finds an observation whose value is below that of one that had finished before it was sent. */
    static Optional<Finding> firstStepBack(
            List<Observation> observations, ToLongFunction<Observation> shown, ToLongFunction<Observation> found) {
        List<Observation> byEnd = sorted(observations, Observation::receivedNanos);
        Observation highest = null;
        int ended = 0;
        for (Observation later : sorted(observations, Observation::sentNanos)) {
            for (; byEnd.get(ended).receivedNanos() < later.sentNanos(); ended++) {
                if (highest == null || shown.applyAsLong(byEnd.get(ended)) > shown.applyAsLong(highest)) {
                    highest = byEnd.get(ended);
                }
            }
            if (highest != null && found.applyAsLong(later) < shown.applyAsLong(highest)) {
                return Optional.of(Finding.violated("%s came after %s", later, highest));
            }
        }
        return Optional.empty();
    }

    /** Finds two observations that give one number different values of a field. */
    static Optional<Finding> firstDisagreement(List<Observation> observations, String number, String field) {
        Map<Long, Observation> first = new HashMap<>();
        for (Observation observation : observations) {
            Observation other =
                    first.putIfAbsent(observation.body().required(number).asLong(), observation);
            if (other != null
                    && !other.body().path(field).equals(observation.body().path(field))) {
                return Optional.of(Finding.violated("one %s, two %ss: %s and %s", number, field, other, observation));
            }
        }
        return Optional.empty();
    }

    /** The evidence, and after all of it one more observation: an edited copy of the last of that kind. */
    static Evidence withLater(Evidence evidence, Observation.Kind kind, Consumer<ObjectNode> edit) {
        List<Observation> ofKind = sorted(evidence.succeeded(kind), Observation::sentNanos);
        Observation last = ofKind.get(ofKind.size() - 1);
        ObjectNode body = last.body().deepCopy();
        edit.accept(body);
        List<Observation> all = new ArrayList<>(sorted(evidence.observations(), Observation::receivedNanos));
        long nanos = all.get(all.size() - 1).receivedNanos() + 1;
        all.add(new Observation(kind, last.coordinator(), last.written(), nanos, nanos, last.status(), body));
        return evidence.with(all);
    }

    private static List<Observation> sorted(List<Observation> observations, ToLongFunction<Observation> time) {
        return observations.stream().sorted(Comparator.comparingLong(time)).toList();
    }
}
