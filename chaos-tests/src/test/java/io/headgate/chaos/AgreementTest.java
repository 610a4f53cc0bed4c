package io.headgate.chaos;

import static io.headgate.chaos.cluster.Cluster.REGIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.history.History;
import io.headgate.chaos.trace.Replay;
import io.headgate.chaos.workload.Plan;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import io.headgate.policyfile.PolicyFile;
import io.headgate.simulator.run.Fault;
import io.headgate.simulator.scenario.Scenario;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A shipped scenario, request for request and in real time, on the live cluster and in {@code headgate simulate}. */
@Tag("measure")
@Tag("agreement")
class AgreementTest {
    private static final Path EXAMPLES = Path.of("..", "docs", "examples");
    private static final Path POLICIES = EXAMPLES.resolve("policies.yaml");
    private static final String NAME = System.getProperty("scenario", "partition");
    private static final Path SCENARIO = EXAMPLES.resolve(NAME + ".yaml");
    private static final long SEED = 1;
    private static final double MOST_POINTS_APART = 2;

    @RegisterExtension
    static final Run RUN = new Run(List.of(new Plan("unused", "tenant", 1, 1)));

    @Test
    void liveAccuracyIsWithinTwoPointsOfTheSimulators() throws IOException, InterruptedException {
        JsonNode simulated = simulate();
        Plan plan = shippedPolicy();
        RUN.apply(POLICIES, plan);
        replay(plan).play(RUN.client());

        History history = RUN.client().history();
        assertThat(history.calls().size())
                .isEqualTo(simulated.required("requests").asLong());
        long idealCost = 0;
        for (History oneKey : history.byKey().values()) {
            Run.assertCeilingHolds(plan, oneKey);
            idealCost += oneKey.costAdmittedBy(plan.idealBucket());
        }
        double live = 100.0 * history.admittedCost() / idealCost;
        double expected = 100 * simulated.required("accuracy").asDouble();
        RUN.report(NAME + ": requests", history.calls().size(), "");
        RUN.report(NAME + ": simulated accuracy", expected, "%");
        RUN.report(NAME + ": live accuracy", live, "%");
        assertThat(live).isCloseTo(expected, within(MOST_POINTS_APART));
    }

    private static JsonNode simulate() throws IOException, InterruptedException {
        List<String> command = List.of(
                "simulate",
                "--policies",
                POLICIES.toString(),
                "--scenario",
                SCENARIO.toString(),
                "--seed=" + SEED,
                "-o",
                "json");
        return new ObjectMapper().readTree(RUN.cluster().operator().runAlone(command));
    }

    private static Plan shippedPolicy() throws IOException {
        try (InputStream in = Files.newInputStream(POLICIES)) {
            Policy policy =
                    PolicyFile.read(POLICIES.toString(), in).policies().get(0).policy();
            long perMinute = Duration.ofMinutes(policy.sustainedRate().tokens())
                    .dividedBy(policy.sustainedRate().period());
            return new Plan(policy.id(), Attributes.TENANT, perMinute, policy.burstTokens());
        }
    }

    private static Replay replay(Plan plan) throws IOException {
        Scenario scenario;
        try (InputStream in = Files.newInputStream(SCENARIO)) {
            scenario = Scenario.read(SCENARIO.toString(), in);
        }
        Replay replay = new Replay();
        Nemesis nemesis = new Nemesis(RUN.cluster());
        for (Fault fault : scenario.faults()) {
            assertThat(fault.kind()).as("a fault that can be played live").isEqualTo(Fault.Kind.PARTITION);
            replay.add(fault.at(), () -> nemesis.cutOff(fault.region()));
            replay.add(fault.at().plus(fault.length()), () -> nemesis.heal(fault.region()));
        }
        scenario.traffic(REGIONS)
                .arrivals(SEED)
                .forEachRemaining(arrival -> replay.add(
                        Duration.ofNanos(arrival.nanos()),
                        arrival.region(),
                        plan.ask(arrival.attributes().get(Attributes.TENANT), arrival.cost())));
        return replay;
    }
}
