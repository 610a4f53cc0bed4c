package io.headgate.cli.simulation;

import io.headgate.cli.output.Text;
import io.headgate.coordinator.json.Json;
import io.headgate.simulator.run.Contender;
import io.headgate.simulator.run.Result;
import io.headgate.simulator.run.Setup;
import io.headgate.simulator.run.Tally;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A result for scripts. */
public final class ResultJson {
    private ResultJson() {}

    public static Map<String, Object> of(Result result) {
        Setup setup = result.setup();
        Json reasons = Json.object();
        result.reasons().forEach((reason, count) -> reasons.with(reason.wireName(), count));
        Json baselines = Json.object();
        Stream.of(Contender.STATIC_SPLIT, Contender.FULL_COPY)
                .forEach(each -> baselines.with(Text.word(each), score(result.score(each))));
        return with(Json.object(), result.total())
                .with("accuracy", result.score(Contender.HEADGATE).accuracy())
                .with("max_overshoot", result.score(Contender.HEADGATE).maxOvershoot())
                .with("bound_held", result.boundHolds())
                .with("ledger_moves", result.ledgerMoves())
                .with("duration_s", seconds(result.spanNanos()))
                .with("seed", setup.seed())
                .with("agents_per_region", setup.agentsPerRegion())
                .with("rtt_ms", setup.roundTrip().toMillis())
                .with("reasons", reasons.fields())
                .with("baselines", baselines.fields())
                .with("regions", each(result.regions().entrySet(), ResultJson::region))
                .with("policies", each(result.policies(), ResultJson::policy))
                .with("faults", each(result.faults(), ResultJson::fault))
                .with("key_counts_exact", result.keyCountsExact())
                .with("keys", each(result.keys(), ResultJson::key))
                .fields();
    }

    private static <T> List<Map<String, Object>> each(Collection<T> items, Function<T, Json> describe) {
        return items.stream().map(describe).map(Json::fields).toList();
    }

    private static Json with(Json object, Tally tally) {
        return object.with("requests", tally.requests())
                .with("refused", tally.refused())
                .with("ideal_refused", tally.idealRefused())
                .with("requested_cost", tally.cost())
                .with("admitted_cost", tally.admittedCost())
                .with("ideal_admitted_cost", tally.idealAdmittedCost())
                .with("waited", tally.waited())
                .with("waited_fraction", tally.waitedFraction())
                .with("longest_wait_ms", tally.longestWaitNanos() / 1e6);
    }

    private static Map<String, Object> score(Result.Score score) {
        return Json.object()
                .with("refused", score.refused())
                .with("admitted_cost", score.admittedCost())
                .with("accuracy", score.accuracy())
                .with("max_overshoot", score.maxOvershoot())
                .fields();
    }

    private static Json region(Map.Entry<String, Tally> region) {
        return with(Json.object().with("region", region.getKey()), region.getValue());
    }

    private static Json policy(Result.PolicyResult policy) {
        return Json.object()
                .with("policy_id", policy.policy().id())
                .with("requests", policy.requests())
                .with("refused", policy.refused())
                .with("ideal_refused", policy.idealRefused())
                .with("max_overshoot", policy.maxOvershoot())
                .with("allowed_overshoot", policy.allowedOvershoot());
    }

    private static Json fault(Result.FaultCost cost) {
        return with(
                Json.object()
                        .with("fault", cost.fault().toString())
                        .with("from_s", seconds(cost.fault().startNanos()))
                        .with("until_s", seconds(cost.untilNanos()))
                        .with("lost_cost", cost.lostCost()),
                cost.tally());
    }

    private static Json key(Result.KeyResult key) {
        return Json.object()
                .with("policy_id", key.key().policy().id())
                .with("key", key.key().values())
                .with("holder", key.key().holder().isEmpty() ? null : key.key().holder())
                .with("requests", key.requests())
                .with("refused", key.refused())
                .with("ideal_refused", key.idealRefused());
    }

    private static double seconds(long nanos) {
        return nanos / 1e9;
    }
}
