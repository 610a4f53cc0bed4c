package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Footprint;
import io.headgate.chaos.cluster.LocalHosts;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.JsonLines;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys that never come back, for half an hour: memory and disk must level off. */
@Tag("measure")
@Tag("soak")
class SoakTest {
    private static final int MINUTES = Integer.getInteger("minutes", 30);
    private static final int TICKS_PER_SECOND = 20;
    private static final int LIGHT_KEYS_PER_TICK = 10;

    private static final int SAMPLES_PER_MINUTE = 3;

    /** Key churn alone would take longer than the soak to fill and purge the log once. With these it takes five minutes. */
    private static final Map<String, Object> UPLOAD_EACH_SECOND =
            Plan.ofSize(100_000).policy();

    /** A purge frees whole log files of 8 MiB, so the disk's peaks differ by that much. */
    private static final List<Measure> MEASURES = List.of(
            new Measure("heap", Footprint::heap, 3),
            new Measure("outside the heap", Footprint::outsideHeap, 8),
            new Measure("disk", Footprint::disk, 8));

    /** One request for each key, which an agent remembers for ten seconds, until it has refilled. */
    private static final Plan LIGHT = new Plan("light", "user", 6, 60);

    /** Each key takes its whole burst, so it gets an account in the ledger, which is deleted once it is idle. */
    private static final Plan HEAVY = new Plan("heavy", "tenant", 600, 60).with("max_wait", "2s");

    @RegisterExtension
    static final Run RUN = new Run(
            List.of(LIGHT, HEAVY), folder -> new Cluster(folder, new LocalHosts(folder, Footprint.JVM_OPTIONS), 3, 0));

    private final AtomicLong keys = new AtomicLong();
    private final Map<String, AtomicLong> admitted = Map.of(LIGHT.id(), new AtomicLong(), HEAVY.id(), new AtomicLong());

    record Sample(int number, String server, Footprint mib) {}

    /** The last third's peak may be {@code noiseMib} above the middle third's. */
    private record Measure(String name, ToDoubleFunction<Footprint> mib, double noiseMib) {}

    @Test
    void heapNativeMemoryAndDiskLevelOffUnderKeyChurn() throws Exception {
        List<Sample> samples = new ArrayList<>();
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        try {
            Future<?> churn =
                    timer.scheduleAtFixedRate(this::sendNewKeys, 0, 1_000 / TICKS_PER_SECOND, TimeUnit.MILLISECONDS);
            Future<?> uploads = timer.scheduleAtFixedRate(
                    () -> RUN.cluster().api("c1").call("PUT", "/v1/uploads/large/1", UPLOAD_EACH_SECOND),
                    0,
                    1,
                    TimeUnit.SECONDS);
            long startNanos = System.nanoTime();
            for (int number = 1; number <= MINUTES * SAMPLES_PER_MINUTE; number++) {
                TimeUnit.NANOSECONDS.sleep(
                        startNanos + TimeUnit.MINUTES.toNanos(number) / SAMPLES_PER_MINUTE - System.nanoTime());
                assertThat(List.of(churn, uploads)).noneMatch(Future::isDone);
                for (String server : RUN.cluster().servers()) {
                    samples.add(new Sample(number, server, Footprint.of(RUN.cluster(), server)));
                }
                JsonLines.write(samples, RUN.folder().resolve("footprints.jsonl"));
                RUN.client().drain().calls().stream()
                        .filter(Call::admitted)
                        .forEach(call -> admitted.get(call.ask().policyId()).incrementAndGet());
            }
        } finally {
            timer.shutdownNow();
        }
        RUN.cluster().saveMetrics();
        RUN.cluster().operator().run("ledger", "verify");
        judge(samples);
    }

    private void sendNewKeys() {
        for (int i = 0; i <= LIGHT_KEYS_PER_TICK; i++) {
            long key = keys.incrementAndGet();
            RUN.client()
                    .send(
                            Cluster.REGIONS.get((int) (key % Cluster.REGIONS.size())),
                            i == 0 ? HEAVY.ask("k" + key, HEAVY.burst()) : LIGHT.ask("k" + key, 1));
        }
    }

    private void judge(List<Sample> samples) throws IOException {
        SoftAssertions soft = new SoftAssertions();
        RUN.report("new keys", keys.get(), "");
        RUN.report("admitted: " + new TreeMap<>(admitted));
        RUN.report("accounts at the end", RUN.cluster().metric("c1", "headgate_ledger_accounts", ""), "");
        RUN.report("log entries", RUN.cluster().metric("c1", "headgate_raft_applied_index", ""), "");
        RUN.reportLoad();
        soft.assertThat(admitted.get(HEAVY.id()).get())
                .as("keys that got an account")
                .isGreaterThan(MINUTES * 60L * TICKS_PER_SECOND / 2);
        for (String server : RUN.cluster().servers()) {
            for (Measure measure : MEASURES) {
                double[] peaks = new double[3];
                samples.stream()
                        .filter(sample -> sample.server().equals(server))
                        .forEach(sample -> {
                            int third = (sample.number() - 1) * peaks.length / (MINUTES * SAMPLES_PER_MINUTE);
                            peaks[third] = Math.max(peaks[third], measure.mib().applyAsDouble(sample.mib()));
                        });
                String line = String.format(
                        Locale.ROOT,
                        "%s, %s: peaks in each third of %.1f, %.1f and %.1f MiB",
                        server,
                        measure.name(),
                        peaks[0],
                        peaks[1],
                        peaks[2]);
                RUN.report(line);
                soft.assertThat(peaks[2]).as(line).isLessThanOrEqualTo(peaks[1] + measure.noiseMib());
            }
        }
        soft.assertAll();
    }
}
