package io.headgate.chaos;

import static io.headgate.chaos.cluster.Cluster.REGIONS;
import static io.headgate.chaos.cluster.LocalHosts.ROUND_TRIP;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.history.History;
import io.headgate.chaos.trace.Recording;
import io.headgate.chaos.trace.Replay;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Public traces against the live cluster, with time and rates scaled together. */
@Tag("measure")
@Tag("traces")
@EnabledIf("io.headgate.chaos.TraceReplayTest#tracesAreGiven")
class TraceReplayTest {
    private static final int SCALE = Integer.getInteger("traces.scale", 20);
    private static final long SEED = Long.getLong("traces.seed", 1);
    private static final String FOLDER = System.getProperty("traces.dir", "");
    private static final Path LLM_FILE = Path.of(FOLDER, "llm-code.csv");
    private static final Path WEB_FILE = Path.of(FOLDER, "web-access.log");

    private static final Plan LLM = new Plan("llm-code-random", "global", 300_000L * SCALE, 100_000);
    private static final Plan WEB_STICKY = new Plan("web-access-sticky", "ip", 30L * SCALE, 15);
    private static final Plan WEB_RANDOM = new Plan("web-access-random", "ip", 30L * SCALE, 15);

    @RegisterExtension
    static final Run RUN = new Run(List.of(LLM, WEB_STICKY, WEB_RANDOM));

    /** A folder that is named but lacks a trace is a mistake, not a reason to skip. */
    static boolean tracesAreGiven() {
        if (FOLDER.isEmpty()) {
            System.out.println("SKIPPED: the replay needs -Dtraces.dir; see docs/testing.md");
            return false;
        }
        assertThat(List.of(LLM_FILE, WEB_FILE))
                .allSatisfy(file -> assertThat(file.toAbsolutePath()).isRegularFile());
        return true;
    }

    @Test
    void noKeyOfARealTraceOvershoots() throws IOException, InterruptedException {
        // A gap that fills every bucket changes no ideal decision by being longer.
        Recording llm =
                Recording.ofLlmRequests(LLM_FILE).compressed(LLM.timeToFill().multipliedBy(SCALE), SCALE);
        Recording web = Recording.ofAccessLog(WEB_FILE)
                .compressed(WEB_STICKY.timeToFill().multipliedBy(SCALE), SCALE);
        Random random = new Random(SEED);
        UnaryOperator<String> anyRegion = key -> REGIONS.get(random.nextInt(REGIONS.size()));
        Map<String, String> homes = new HashMap<>();
        Replay replay = new Replay();
        replay.add(llm, LLM, anyRegion);
        replay.add(web, WEB_STICKY, key -> homes.computeIfAbsent(key, anyRegion));
        replay.add(web, WEB_RANDOM, anyRegion);
        RUN.report("scale of time and rates (seed " + SEED + ")", SCALE, "x");
        RUN.report("round trip to the coordinators, in the trace's time", ROUND_TRIP.toMillis() * SCALE, "ms");

        replay.play(RUN.client());

        judge(LLM, llm);
        judge(WEB_STICKY, web);
        judge(WEB_RANDOM, web);
        RUN.cluster().operator().run("ledger", "verify");
        RUN.cluster().saveMetrics();
    }

    private static void judge(Plan plan, Recording trace) throws IOException {
        History history =
                RUN.client().history().where(call -> call.ask().policyId().equals(plan.id()));
        assertThat(history.calls().size()).isEqualTo(trace.arrivals().size());
        long idealCost = 0;
        double maxOvershoot = -plan.burst();
        for (History oneKey : history.byKey().values()) {
            idealCost += oneKey.costAdmittedBy(plan.idealBucket());
            maxOvershoot =
                    Math.max(maxOvershoot, Run.assertCeilingHolds(plan, oneKey).maxOvershoot());
        }
        History slow = history.where(call -> call.receivedNanos() - call.sentNanos() >= ROUND_TRIP.toNanos());
        RUN.report(plan.id() + ": requests", history.calls().size(), "");
        RUN.report(plan.id() + ": admitted cost", history.admittedCost(), "tokens");
        RUN.report(plan.id() + ": admitted by an ideal bucket", idealCost, "tokens");
        RUN.report(plan.id() + ": accuracy", 100.0 * history.admittedCost() / idealCost, "%");
        RUN.report(
                plan.id() + ": answers that took a round trip or more",
                100.0 * slow.calls().size() / history.calls().size(),
                "%");
        RUN.report(plan.id() + ": largest overshoot of any key (negative: room)", maxOvershoot, "tokens");
    }
}
