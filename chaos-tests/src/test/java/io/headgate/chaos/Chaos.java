package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.check.Checker;
import io.headgate.chaos.check.Finding;
import io.headgate.chaos.check.Recovery;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.faults.Fault;
import io.headgate.chaos.faults.Stage;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Episode;
import io.headgate.chaos.history.Evidence;
import io.headgate.chaos.history.History;
import io.headgate.chaos.history.JsonLines;
import io.headgate.chaos.history.Pause;
import io.headgate.chaos.report.Timeline;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.Plans;
import io.headgate.chaos.workload.Workload;
import io.headgate.simulator.check.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Runs faults under the workload, one episode at a time, and has every checker judge the whole. */
final class Chaos {
    static final long SEED = Long.getLong("seed", 1);

    private static final Duration POLL = Duration.ofMillis(300);
    private static final int MAX_MILLIS_BETWEEN_FAULTS = 3_000;

    private final Run run;
    private final Nemesis nemesis;
    private final Random random = new Random(SEED);
    private final List<Episode> episodes = new ArrayList<>();
    private final long startNanos = System.nanoTime();
    private final Workload workload;
    private long probes;

    /** Something that is done to the cluster. */
    interface Script {
        void play(Chaos chaos) throws Exception;
    }

    private Chaos(Run run) {
        this.run = run;
        nemesis = new Nemesis(run.cluster());
        workload = new Workload(run.cluster(), run.client(), SEED);
    }

    /** The cluster must have {@link Plans#ALL}. The run's files are written even if the script fails. */
    static void play(Run run, Script script) throws Exception {
        Files.writeString(run.folder().resolve("seed.txt"), SEED + "\n");
        Chaos chaos = new Chaos(run);
        Map<String, Finding> findings = new LinkedHashMap<>();
        try (Workload running = chaos.workload) {
            try {
                chaos.episode("the start", nothing -> {});
                script.play(chaos);
            } finally {
                chaos.nemesis.resumeAll();
            }
        } finally {
            Evidence evidence = chaos.evidence();
            Checker.all().forEach(checker -> findings.put(checker.name(), checker.check(evidence)));
            chaos.save(evidence, findings);
        }
        assertThat(findings)
                .as("seed %d; see %s", SEED, run.folder())
                .allSatisfy((checker, finding) -> assertThat(finding.status())
                        .as("%s: %s", checker, finding.detail())
                        .isEqualTo(Verdict.Status.HOLDS));
        assertCheckersCanFail(chaos.evidence());
    }

    /** The faults overlap. One that is alone is held until it shows its effect. */
    void strike(List<Fault> faults) throws Exception {
        // The choices in one episode depend on who leads. They must not shift those of the next.
        Random choices = new Random(random.nextLong());
        Stage stage = new Stage(run.cluster(), nemesis, run.client(), workload.operators(), choices);
        StringJoiner names = new StringJoiner(", then ");
        episode(names, self -> {
            long heldNanos = System.nanoTime();
            for (Fault fault : faults) {
                BooleanSupplier effect;
                try {
                    effect = fault.strike(stage);
                } finally {
                    List<String> victims = stage.takeVictims();
                    names.add(fault + (victims.isEmpty() ? "" : " (" + String.join(", ", victims) + ")"));
                }
                heldNanos = Math.max(heldNanos, System.nanoTime() + fault.hold().toNanos());
                if (faults.size() == 1) {
                    await("the effect of " + names)
                            .atMost(Run.PATIENCE)
                            .pollInterval(POLL)
                            .until(effect::getAsBoolean);
                } else {
                    Thread.sleep(choices.nextInt(MAX_MILLIS_BETWEEN_FAULTS));
                }
            }
            TimeUnit.NANOSECONDS.sleep(heldNanos - System.nanoTime());
        });
    }

    /** Plays the damage, heals whatever is left of it, and waits for the service to recover. */
    void episode(Object name, Script damage) throws Exception {
        long episodeNanos = System.nanoTime();
        try {
            damage.play(this);
            workload.operators().press(null);
            nemesis.healAll();
        } finally {
            episodes.add(new Episode(
                    name.toString(),
                    episodeNanos,
                    System.nanoTime(),
                    run.cluster().members()));
            System.out.printf(Locale.ROOT, "%6.1f s  %s%n", (episodeNanos - startNanos) / 1e9, name);
        }
        Episode episode = episodes.get(episodes.size() - 1);
        await("recovery from " + name)
                .atMost(Run.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL)
                .until(() -> probe(episode));
    }

    private boolean probe(Episode episode) {
        History answered = run.client().historySince(episode.healedNanos()).under(Plans.PROBE.id());
        for (String region : Cluster.REGIONS) {
            if (answered.in(region).admissions().isEmpty()) {
                run.client().send(region, Plans.PROBE.ask("k" + probes++, Plans.PROBE.burst()));
            }
        }
        Evidence recent = new Evidence(
                run.client().historySince(episode.healedNanos()),
                workload.operators().observations(),
                episodes);
        return Recovery.recoveredNanos(recent, episode).isPresent();
    }

    private Evidence evidence() {
        List<Pause> pauses = nemesis.pauses();
        List<Call> calls = new ArrayList<>();
        for (Call call : run.client()
                .historySince(startNanos)
                .under(Plans.ALL.stream().map(Plan::id).toArray(String[]::new))
                .calls()) {
            calls.add(pauses.stream().reduce(call, (narrowed, pause) -> pause.narrow(narrowed), (one, same) -> one));
        }
        return new Evidence(new History(calls), workload.operators().observations(), List.copyOf(episodes));
    }

    private void save(Evidence evidence, Map<String, Finding> findings) throws IOException {
        JsonLines.write(evidence.observations(), run.folder().resolve("observations.jsonl"));
        JsonLines.write(evidence.episodes(), run.folder().resolve("episodes.jsonl"));
        JsonLines.write(nemesis.pauses(), run.folder().resolve("pauses.jsonl"));
        String title = run.folder().getFileName() + ", seed " + SEED;
        Files.writeString(run.folder().resolve("timeline.html"), Timeline.of(title, evidence, findings));
        run.report("under faults, with seed " + SEED, (System.nanoTime() - startNanos) / 60e9, "minutes");
        run.reportLoad();
        for (Map.Entry<String, Finding> finding : findings.entrySet()) {
            run.report(finding.getKey() + " " + finding.getValue().status() + ": "
                    + finding.getValue().detail());
        }
    }

    private static void assertCheckersCanFail(Evidence passed) {
        Evidence silent = new Evidence(new History(List.of()), List.of(), passed.episodes());
        for (Checker checker : Checker.all()) {
            assertThat(checker.plant(passed).stream()
                            .map(planted -> checker.check(planted).status()))
                    .as("%s, with planted violations", checker.name())
                    .containsOnly(Verdict.Status.VIOLATED);
            assertThat(checker.check(silent).status())
                    .as("%s, of a cluster that never answered", checker.name())
                    .isNotEqualTo(Verdict.Status.HOLDS);
        }
    }
}
