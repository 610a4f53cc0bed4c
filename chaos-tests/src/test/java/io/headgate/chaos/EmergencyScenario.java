package io.headgate.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.History;
import io.headgate.chaos.workload.Plan;
import io.headgate.simulator.check.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * One region is cut off four times: at first, after a flap, after a clean restart and after SIGKILL. Each time a tenant
 * asks for more than the whole emergency reserve, and in all it must get that reserve only once.
 */
final class EmergencyScenario {
    private static final String REGION = "eu";
    private static final String TENANT = "acme";
    private static final String EMERGENCY = "emergency";
    private static final long RESERVE = 20;
    private static final Duration LEASE = Duration.ofSeconds(2);
    private static final Duration WINDOW = Duration.ofSeconds(4);
    private static final Duration REASSIGNED_AFTER = LEASE.plus(WINDOW).plusMillis(500);
    private static final Duration POLL = Duration.ofMillis(50);

    /** So slow that the allowance re-arms next to nothing, and a reserve that came back would show. */
    private static final Plan SLOW = withReserve(new Plan("slow-reserve", "tenant", 1, 3).with("max_wait", "5s"));

    /** Re-armed in a moment. Its answers prove that the agent is on its reserves when {@link #SLOW} is refused. */
    private static final Plan WITNESS = withReserve(new Plan("fast-reserve", "tenant", 600_000, 3_000));

    private static final Plan BUDGET = new Plan(SLOW.id(), SLOW.scope(), SLOW.perMinute(), SLOW.burst() + RESERVE);

    private final Run run;
    private final Nemesis nemesis;
    private long agentStartedNanos = System.nanoTime();

    EmergencyScenario(Run run) {
        this.run = run;
        nemesis = new Nemesis(run.cluster());
    }

    void play() throws IOException, InterruptedException {
        run.apply(SLOW, WITNESS);
        try {
            run.client().call(REGION, SLOW.ask(TENANT, SLOW.burst()));
            outage();
            assertThat(history().where(EmergencyScenario::isEmergency).admittedCost())
                    .as("the first outage's admissions from the reserve")
                    .isGreaterThanOrEqualTo(RESERVE);
            outage();

            reconnect();
            assertMetricsCountEveryEmergencyDecision();
            nemesis.stop(REGION);
            restart();
            outage();

            assertMetricsCountEveryEmergencyDecision();
            nemesis.kill(REGION);
            restart();
            // The dead agent's reserve goes to the new one only once it could no longer be spent.
            TimeUnit.NANOSECONDS.sleep(agentStartedNanos + REASSIGNED_AFTER.toNanos() - System.nanoTime());
            outage();
            assertMetricsCountEveryEmergencyDecision();
            reconnect();
        } finally {
            nemesis.heal(REGION);
        }
        judge();
    }

    /** Leaves the region cut off. An outage in which the witness found no reserve proves nothing, and is repeated. */
    private void outage() {
        await("an outage on the reserve")
                .atMost(Run.PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() -> {
                    reconnect();
                    nemesis.cutOff(REGION);
                    awaitWitness(call -> !call.reason().equals("ok"));
                    for (int i = 0; i < 2 * RESERVE; i++) {
                        run.client().send(REGION, SLOW.ask(TENANT, 1));
                    }
                    run.client().awaitAnswers();
                    return isEmergency(askWitness());
                });
    }

    private void reconnect() {
        nemesis.heal(REGION);
        awaitWitness(call -> call.reason().equals("ok"));
    }

    private void restart() throws IOException {
        nemesis.heal(REGION);
        agentStartedNanos = System.nanoTime();
        nemesis.restart(REGION);
    }

    private void awaitWitness(Predicate<Call> expected) {
        await("the witness")
                .atMost(Run.PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL)
                .until(this::askWitness, expected);
    }

    private Call askWitness() {
        return run.client().call(REGION, WITNESS.ask(TENANT, 1));
    }

    private void assertMetricsCountEveryEmergencyDecision() throws IOException {
        History marked =
                run.client().history().in(REGION).sentAfter(agentStartedNanos).where(EmergencyScenario::isEmergency);
        assertThat(run.cluster().metric(REGION, "headgate_agent_decisions_total", "reason=\"emergency\""))
                .isPositive()
                .isEqualTo(marked.calls().size());
    }

    private void judge() throws IOException, InterruptedException {
        History history = history();
        Verdict verdict = Run.assertCeilingHolds(BUDGET, history, Set.of("ok", EMERGENCY));
        Run.assertCeilingHolds(SLOW, history.where(call -> !isEmergency(call)));
        Run.assertCheckerCanFail(BUDGET, history);
        run.cluster().operator().run("ledger", "verify");
        run.report(
                "emergency: admitted from a reserve of " + RESERVE + " in four outages",
                history.where(EmergencyScenario::isEmergency).admittedCost(),
                "tokens");
        run.report("emergency: largest overshoot of the budget (negative: room)", verdict.maxOvershoot(), "tokens");
    }

    private History history() {
        return run.client().history(SLOW, TENANT);
    }

    private static boolean isEmergency(Call call) {
        return call.admitted() && call.reason().equals(EMERGENCY);
    }

    private static Plan withReserve(Plan plan) {
        return plan.with("lease_duration", LEASE.toSeconds() + "s")
                .with("on_disconnect", Map.of(EMERGENCY, Map.of("tokens", RESERVE, "for", WINDOW.toSeconds() + "s")));
    }
}
