package io.headgate.chaos;

import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.faults.Fault;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.Plans;
import io.headgate.chaos.workload.SteadyTraffic;
import io.headgate.simulator.check.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

@ExtendWith(NeedsContainers.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ScriptedFaultsTest {
    @RegisterExtension
    static final Run RUN = Run.inContainers(Plans.ALL, Integer.getInteger("coordinators", 3));

    /** By default all but the long pauses. */
    static List<Fault> chosenFaults(boolean withLong) {
        String names = System.getProperty("faults", "");
        return names.isEmpty()
                ? Stream.of(Fault.values())
                        .filter(fault -> withLong || !fault.isLong())
                        .toList()
                : Splitter.on(',')
                        .splitToStream(names.toUpperCase(Locale.ROOT))
                        .map(Fault::valueOf)
                        .toList();
    }

    @Test
    @Order(1)
    void everyCheckerPassesThroughEachFaultInTurn() throws Exception {
        Chaos.play(RUN, chaos -> {
            for (Fault fault : chosenFaults(false)) {
                chaos.strike(List.of(fault));
            }
        });
    }

    /** Breaks the guarantee's one assumption, so that real processes really overshoot. */
    @Test
    @Order(2)
    void theCeilingCheckerCatchesOneAgentWhoseClockRunsFarTooFast() throws Exception {
        Nemesis nemesis = new Nemesis(RUN.cluster());
        nemesis.restartWithDrift("eu", 1.5);
        Plan plan = Plans.SATURATED;
        try (SteadyTraffic traffic = new SteadyTraffic(RUN.client(), plan.ask("fast-clock", 1), 60, "eu")) {
            traffic.moveTo(Cluster.REGIONS.toArray(String[]::new));
            await("an overshoot")
                    .atMost(Run.PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> plan.checker()
                                    .check(RUN.client()
                                            .history(plan, "fast-clock")
                                            .admissions())
                                    .status()
                            == Verdict.Status.VIOLATED);
        }
    }
}
