package io.headgate.chaos.check;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.Plans;
import io.headgate.simulator.check.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

/** No key gets more than B + R*t in any interval, or its limit in a window, and no request is admitted without being charged. */
final class Ceiling implements Checker {
    @Override
    public Finding check(Evidence evidence) {
        Optional<Call> uncharged = evidence.history().calls().stream()
                .filter(call -> call.admitted() && !call.reason().equals("ok"))
                .findFirst();
        if (uncharged.isPresent()) {
            return Finding.violated("admitted without a charge: %s", uncharged.get());
        }
        StringJoiner room = new StringJoiner(", ");
        for (Plan plan : Plans.ALL) {
            Optional<Map.Entry<String, Verdict>> tightest = tightestKey(plan, evidence.history());
            if (tightest.isEmpty()) {
                return Finding.unknown(plan.id() + " admitted nothing");
            }
            Verdict verdict = tightest.get().getValue();
            if (!verdict.holds()) {
                return Finding.violated(
                        "%s, key %s: %s", plan.id(), tightest.get().getKey(), verdict);
            }
            room.add(String.format(Locale.ROOT, "%s %.2f", plan.id(), Math.abs(verdict.maxOvershoot())));
        }
        return Finding.holds(
                "%d of %d requests admitted; least room, in tokens: %s",
                evidence.history().admissions().size(),
                evidence.history().calls().size(),
                room);
    }

    /** For each policy, one token or less over its ceiling; and an agent that fails open. */
    @Override
    public List<Evidence> plant(Evidence passed) {
        List<Evidence> planted = new ArrayList<>();
        for (Plan plan : Plans.ALL) {
            Map.Entry<String, Verdict> tightest =
                    tightestKey(plan, passed.history()).orElseThrow();
            Verdict verdict = tightest.getValue();
            Ask justTooMuch = plan.ask(tightest.getKey(), (long) -verdict.maxOvershoot() + 1);
            planted.add(withAdmission(passed, justTooMuch, verdict.worst().endNanos(), "ok"));
        }
        planted.add(withAdmission(passed, Plans.SLOW.ask("unseen", 1), 0, "no_policy"));
        return planted;
    }

    private static Optional<Map.Entry<String, Verdict>> tightestKey(Plan plan, History history) {
        return history.under(plan.id()).where(Call::admitted).byKey().entrySet().stream()
                .map(key -> Map.entry(key.getKey(), plan.check(key.getValue().admissions())))
                .max(Comparator.comparingDouble(key -> key.getValue().maxOvershoot()));
    }

    private static Evidence withAdmission(Evidence evidence, Ask ask, long nanos, String reason) {
        List<Call> calls = new ArrayList<>(evidence.history().calls());
        calls.add(new Call(Cluster.REGIONS.get(0), ask, nanos, nanos, 200, reason, 0L));
        return evidence.with(new History(calls));
    }
}
