package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.READ;
import static io.headgate.chaos.history.Observation.Kind.WRITE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import java.util.List;

/**
 * No acknowledged change of a policy is lost, and none is read stale. Every write has a value of its own, and every
 * answer names a version. So a lost write shows as a version that goes back, or that is given out twice. A write
 * with no answer may take effect at any later time, or never.
 */
final class PolicyChanges implements Checker {
    @Override
    public Finding check(Evidence evidence) {
        for (Observation observation : evidence.observations()) {
            boolean vanished = observation.kind() == READ ? observation.status() == 404 : observation.status() == 201;
            if (vanished
                    || (observation.is(WRITE)
                            && !observation.body().path("owner").asText().equals(observation.written()))) {
                return Finding.violated("%s", observation);
            }
        }
        int writes = evidence.succeeded(WRITE).size();
        int reads = evidence.succeeded(READ).size();
        if (writes == 0 || reads == 0) {
            return Finding.unknown("no write was acknowledged, or no read answered");
        }
        List<Observation> answers = evidence.succeeded(WRITE, READ);
        return Observations.firstStepBack(answers, PolicyChanges::version, PolicyChanges::versionFound)
                .or(() -> Observations.firstDisagreement(answers, "version", "owner"))
                .orElse(Finding.holds("%d acknowledged writes and %d reads", writes, reads));
    }

    /** A stale read, a write whose version is given out again, and a version whose value has changed. */
    @Override
    public List<Evidence> plant(Evidence passed) {
        ObjectNode first = (ObjectNode) passed.succeeded(READ).get(0).body();
        return List.of(
                Observations.withLater(passed, READ, body -> body.removeAll().setAll(first)),
                Observations.withLater(passed, WRITE, body -> {}),
                Observations.withLater(passed, READ, body -> body.put("owner", "another")));
    }

    private static long version(Observation answer) {
        return answer.body().required("version").asLong();
    }

    private static long versionFound(Observation answer) {
        return version(answer) - (answer.kind() == WRITE ? 1 : 0);
    }
}
