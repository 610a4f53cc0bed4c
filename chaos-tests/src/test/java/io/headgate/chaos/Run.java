package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.ContainerHosts;
import io.headgate.chaos.cluster.LocalHosts;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.history.JsonLines;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Plan;
import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.Verdict;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One cluster and its client, for all the tests of a class. What it leaves is in {@code target/runs/<class>}. */
final class Run implements BeforeAllCallback, AfterAllCallback {
    /** For what takes a second or two on a quiet machine. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private final List<Plan> plans;
    private final Function<Path, Cluster> clusterIn;
    private Path folder;
    private Cluster cluster;
    private Client client;

    /** Three local coordinators. The first plan must apply to every key of its scope. */
    Run(List<Plan> plans) {
        this(plans, folder -> new Cluster(folder, new LocalHosts(folder, List.of()), 3, 0));
    }

    Run(List<Plan> plans, Function<Path, Cluster> clusterIn) {
        this.plans = plans;
        this.clusterIn = clusterIn;
    }

    static Run inContainers(List<Plan> plans, int coordinators) {
        return new Run(plans, folder -> new Cluster(folder, new ContainerHosts(), coordinators, 1));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        folder = Path.of("target", "runs", context.getRequiredTestClass().getSimpleName())
                .toAbsolutePath();
        Files.createDirectories(folder);
        try (Stream<Path> old = Files.walk(folder)) {
            for (Path path : old.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
        Path policyFile = Files.createDirectories(folder).resolve("policies.json");
        Plan.writePolicyFile(plans, policyFile);
        cluster = clusterIn.apply(folder);
        cluster.start(policyFile);
        awaitInEveryRegion(plans.get(0));
        client = new Client(cluster.agentAddresses());
    }

    /** JUnit calls this even when the start failed. */
    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        if (cluster != null) {
            cluster.close();
        }
        if (client != null) {
            client.close();
            JsonLines.write(client.history().calls(), folder.resolve("history.jsonl"));
        }
    }

    Cluster cluster() {
        return cluster;
    }

    Path folder() {
        return folder;
    }

    Client client() {
        return client;
    }

    /** Adds policies to the running cluster, and waits until every agent has them. */
    void apply(Plan... more) throws IOException, InterruptedException {
        Path file = folder.resolve("policies-" + more[0].id() + ".json");
        Plan.writePolicyFile(List.of(more), file);
        apply(file, more[0]);
    }

    /** The same for a file, of whose policies one must be like the plan. */
    void apply(Path policyFile, Plan plan) throws IOException, InterruptedException {
        cluster.operator().run("policy", "apply", "-f", policyFile.toString());
        awaitInEveryRegion(plan);
    }

    /** Prints a figure, and adds it to the run's {@code report.txt}. */
    void report(String figure, double value, String unit) throws IOException {
        report(figure, String.format(Locale.ROOT, "%.2f", value), unit);
    }

    void report(String figure, long count, String unit) throws IOException {
        report(figure, Long.toString(count), unit);
    }

    private void report(String figure, String value, String unit) throws IOException {
        report(String.format(Locale.ROOT, "%-72s %12s %s", figure, value, unit));
    }

    /** A figure means little without knowing how busy the machine was. */
    void reportLoad() throws IOException {
        report("load average", ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(), "");
    }

    void report(String line) throws IOException {
        System.out.println(line);
        Files.write(folder.resolve("report.txt"), List.of(line), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** Fails unless the policy decided every call, and the admissions, of which there must be one, fit its ceiling. */
    static Verdict assertCeilingHolds(Plan plan, History oneKey) {
        return assertCeilingHolds(plan, oneKey, Set.of("ok"));
    }

    /** The same, where a request may be admitted for any of these reasons. */
    static Verdict assertCeilingHolds(Plan plan, History oneKey, Set<String> reasons) {
        // A lost answer may have been an admission, and the checker would not see it.
        assertThat(oneKey.calls().stream()
                        .filter(call -> !call.refused() && !(call.admitted() && reasons.contains(call.reason())))
                        .limit(10))
                .as("calls that %s did not decide", plan.id())
                .isEmpty();
        Verdict verdict = plan.checker().check(oneKey.admissions());
        assertThat(verdict.holds())
                .as("the ceiling of %s holds: %s", plan.id(), verdict)
                .isTrue();
        return verdict;
    }

    /** A history that passed must fail with an overshoot of one token or less, and with its admissions removed. */
    static void assertCheckerCanFail(Plan plan, History oneKey) {
        Verdict verdict = plan.checker().check(oneKey.admissions());
        List<Admission> planted = new ArrayList<>(oneKey.admissions());
        long justTooMuch = (long) -verdict.maxOvershoot() + 1;
        planted.add(new Admission(verdict.worst().endNanos(), verdict.worst().endNanos(), justTooMuch));
        assertThat(plan.checker().check(planted).status())
                .as("with a planted overshoot")
                .isEqualTo(Verdict.Status.VIOLATED);
        assertThat(plan.checker()
                        .check(oneKey.where(Call::refused).admissions())
                        .holds())
                .as("with nothing admitted")
                .isFalse();
    }

    /** An agent is ready once it has any set of policies, even the empty one from before the apply. */
    private void awaitInEveryRegion(Plan plan) {
        // This cost is refused from the policy alone, so the ledger is still untouched when the first test starts.
        Ask tooCostly = plan.ask("192.0.2.1", plan.burst() + 1);
        try (Client unrecorded = new Client(cluster.agentAddresses())) {
            for (String region : Cluster.REGIONS) {
                await("policies in " + region)
                        .atMost(PATIENCE)
                        .pollDelay(Duration.ZERO)
                        .pollInterval(Duration.ofMillis(20))
                        .until(() -> unrecorded.call(region, tooCostly), Call::refused);
            }
        }
    }
}
