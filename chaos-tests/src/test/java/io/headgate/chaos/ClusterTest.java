package io.headgate.chaos;

import static io.headgate.chaos.FaultScenario.PATIENT_API;
import static io.headgate.chaos.cluster.Cluster.REGIONS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.faults.Fault;
import io.headgate.chaos.history.Ask;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import io.headgate.chaos.workload.Plans;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The order matters only in that a cluster is fresh once, and loses tokens for a while to the faults. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    /** So slow that only gathering the slices, and no refill, can make up a burst. */
    private static final Plan SLOW = new Plan("slow", "tenant", 100, 6_000).with("max_wait", "5s");

    private static final Plan ONE_A_MINUTE = new Plan("one-a-minute", "tenant", 1, 1).with("max_wait", "5s");
    private static final Plan SMALL = new Plan("small", "tenant", 30, 3).with("max_wait", "5s");

    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final FaultScenario.Pace PACE =
            new FaultScenario.Pace(Duration.ofSeconds(3), 5, 1, WINDOW, WINDOW, WINDOW);

    @RegisterExtension
    static final Run RUN =
            new Run(Stream.of(List.of(PACE.api(), PATIENT_API, SLOW, ONE_A_MINUTE, SMALL), Secrets.plans(), Plans.ALL)
                    .flatMap(List::stream)
                    .toList());

    @Test
    @Order(1)
    void aNewTenantSpendsItsWholeBurstInOneRegionOfAClusterThatHasJustStarted() throws IOException {
        Outcomes.assertSpendsWholeBurst(RUN, PATIENT_API, "eu", "just started");
        Outcomes.assertSpendsWholeBurst(RUN, SLOW, "us", "just started");
    }

    @Test
    @Order(2)
    void oneAMinuteIsAdmittedInWhicheverRegionAsksFirstAndInNoOther() {
        for (String first : REGIONS) {
            Ask ask = ONE_A_MINUTE.ask("first-in-" + first, 1);

            assertThat(RUN.client().call(first, ask)).matches(Call::admitted);
            REGIONS.forEach(region -> assertThat(RUN.client().call(region, ask)).matches(Call::refused));
        }
    }

    @Test
    @Order(3)
    void oneAMinuteAdmitsExactlyOneOfThreeRegionsThatAskAtOnce() {
        REGIONS.forEach(region -> RUN.client().send(region, ONE_A_MINUTE.ask("race", 1)));
        RUN.client().awaitAnswers();

        History history = RUN.client().history(ONE_A_MINUTE, "race");
        assertThat(history.calls()).extracting(Call::status).containsExactlyInAnyOrder(200, 429, 429);
    }

    @Test
    @Order(4)
    void aCostLargerThanAnySliceIsGatheredFromEveryRegion() {
        assertThat(RUN.client().call("ap", PATIENT_API.ask("large", 6_000))).matches(Call::admitted);

        assertThat(RUN.client().call("us", SLOW.ask("large", 3_500))).matches(Call::admitted);
        assertThat(RUN.client().call("eu", SLOW.ask("large", 2_500))).matches(Call::admitted);
        assertThat(RUN.client().call("ap", SLOW.ask("large", 2_500)).reason()).isEqualTo("rate_exceeded");
        assertThat(RUN.client().call("ap", SLOW.ask("large", 6_001)).reason()).isEqualTo("cost_exceeds_burst");
    }

    @Test
    @Order(5)
    void aRetryAfterTheStatedTimeIsAdmitted() throws InterruptedException {
        Outcomes.assertRetryIsAdmitted(RUN, refusalIn("us", "us", SMALL.ask("retry-here", 1)));
        Outcomes.assertRetryIsAdmitted(RUN, refusalIn("us", "eu", SMALL.ask("retry-elsewhere", 1)));
        Outcomes.assertRetryIsAdmitted(RUN, refusalIn("eu", "ap", PATIENT_API.ask("retry-large", 1_500)));
    }

    @Test
    @Order(6)
    void aNewTenantSpendsItsWholeBurstInAnyRegionOfAClusterInUse() throws IOException {
        for (String region : REGIONS) {
            Outcomes.assertSpendsWholeBurst(RUN, PATIENT_API, region, "in use");
            Outcomes.assertSpendsWholeBurst(RUN, SLOW, region, "in use");
        }
    }

    @Test
    @Order(7)
    void policiesOnCredentialsUsersAndAddressesAreEnforced() {
        Secrets.send(RUN.client());
    }

    @Test
    @Order(8)
    void aRegionThatFlapsAndRestartsNeverExceedsItsEmergencyBudget() throws IOException, InterruptedException {
        new EmergencyScenario(RUN).play();
    }

    @Test
    @Order(9)
    void everyCheckerPassesThroughShiftsALeaderKillACutOffRegionAndTheDeathOfEverything() throws Exception {
        Chaos.play(RUN, chaos -> {
            chaos.episode("traffic shifts, leader kill, region cut off", self -> new FaultScenario(RUN, PACE).play());
            chaos.strike(List.of(Fault.KILL_OF_EVERYTHING));
        });
    }

    @Test
    @Order(10)
    void noRawCredentialUserAddressOrTokenIsInADataFolderLogMetricsPageOrAnswer() throws Exception {
        List<String> given = new ControlPlaneSecrets(RUN.cluster()).send();
        RUN.cluster().operator().run("ledger", "show", "-o", "json");
        RUN.cluster().operator().run("policy", "list", "-o", "json");
        RUN.cluster().saveMetrics();
        RUN.cluster().close();

        Secrets.assertNoneIsKept(RUN.cluster(), given);
    }

    /** Empties the key's bucket in one region, then in another, and returns the refusal there. */
    private static Call refusalIn(String first, String second, Ask ask) {
        Call last = null;
        for (String region : List.of(first, second)) {
            last = await().atMost(Run.PATIENCE)
                    .pollInterval(Duration.ofMillis(1))
                    .until(() -> RUN.client().call(region, ask), Call::refused);
        }
        return last;
    }
}
