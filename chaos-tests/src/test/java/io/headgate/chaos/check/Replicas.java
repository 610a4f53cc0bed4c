package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.VERIFY;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headgate.chaos.history.Episode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import java.util.Collections;
import java.util.List;

/** No replica differs from the leader's at the same index, and after the last fault all of them were compared. */
public final class Replicas implements Checker {
    @Override
    public Finding check(Evidence evidence) {
        List<Observation> audits = evidence.succeeded(VERIFY);
        for (Observation audit : audits) {
            if (states(audit).contains("differs")) {
                return Finding.violated("%s", audit);
            }
        }
        Episode last = evidence.episodes().get(evidence.episodes().size() - 1);
        return audits.stream().anyMatch(audit -> audit.sentNanos() > last.healedNanos() && allAgree(audit, last))
                ? Finding.holds("%d comparisons", audits.size())
                : Finding.unknown("no comparison reached every replica after the last fault");
    }

    @Override
    public List<Evidence> plant(Evidence passed) {
        return List.of(Observations.withLater(
                passed, VERIFY, body -> ((ObjectNode) body.requiredAt("/replicas/0")).put("state", "differs")));
    }

    static boolean allAgree(Observation audit, Episode after) {
        return audit.is(VERIFY)
                && states(audit).equals(Collections.nCopies(after.members().size(), "same"));
    }

    private static List<String> states(Observation audit) {
        return audit.body().required("replicas").findValuesAsText("state");
    }
}
