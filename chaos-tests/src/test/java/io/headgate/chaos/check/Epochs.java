package io.headgate.chaos.check;

import static io.headgate.chaos.history.Observation.Kind.CLUSTER;
import static io.headgate.chaos.history.Observation.Kind.LEDGER;

import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.Observation;
import java.util.List;
import java.util.LongSummaryStatistics;

/** No answer shows a lower epoch than an earlier one did, and an epoch has one leader. */
final class Epochs implements Checker {
    @Override
    public Finding check(Evidence evidence) {
        List<Observation> seen = evidence.succeeded(CLUSTER, LEDGER);
        if (seen.size() < 2) {
            return Finding.unknown("no two epochs were read");
        }
        LongSummaryStatistics epochs = seen.stream().mapToLong(Epochs::epoch).summaryStatistics();
        return Observations.firstStepBack(seen, Epochs::epoch, Epochs::epoch)
                .or(() -> Observations.firstDisagreement(evidence.succeeded(CLUSTER), "epoch", "leader"))
                .orElse(Finding.holds("from %d to %d in %d answers", epochs.getMin(), epochs.getMax(), seen.size()));
    }

    @Override
    public List<Evidence> plant(Evidence passed) {
        return List.of(
                Observations.withLater(
                        passed,
                        LEDGER,
                        body -> body.put("epoch", body.get("epoch").asLong() - 1)),
                Observations.withLater(passed, CLUSTER, body -> body.put("leader", "another")));
    }

    private static long epoch(Observation observation) {
        return observation.body().required("epoch").asLong();
    }
}
