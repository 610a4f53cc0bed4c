package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.core.Inspector;
import io.headgate.core.Ledger;
import io.headgate.model.Units;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.view.LedgerView;
import io.headgate.simulator.check.Admission;
import io.headgate.simulator.check.CeilingChecker;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.SimulatedCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A simulated cluster with the moves that scripted tests need. It records every admission, by tenant. */
final class Rig {
    final SimulatedCluster cluster;
    final Map<String, List<Admission>> admissions = new TreeMap<>();

    private final Map<String, Long> emergencyCosts = new HashMap<>();

    Rig() {
        this(new SimulatedCluster(1));
    }

    Rig(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    /** A per-tenant policy with the id "p". */
    static Policy policy(long tokens, Duration period, long burst) {
        return Policy.of("p", "tenant", new Rate(tokens, period), burst);
    }

    static Policy perSecond(long tokens, long burst) {
        return policy(tokens, Duration.ofSeconds(1), burst);
    }

    static Policy perMinute(long tokens, long burst) {
        return policy(tokens, Duration.ofMinutes(1), burst);
    }

    static Policy withLease(Policy p, Duration lease) {
        return p.toBuilder().leaseDuration(lease).build();
    }

    long now() {
        return cluster.timeline.nowNanos();
    }

    void run(double seconds) {
        cluster.timeline.runUntil(now() + (long) (seconds * 1e9));
    }

    /** Returns as soon as the move has committed, before any agent has heard of it. */
    Outcome commit(Move move) {
        List<Outcome> outcome = new ArrayList<>();
        cluster.coordinators.submit(move, outcome::add);
        runUntil(() -> !outcome.isEmpty());
        return outcome.get(0);
    }

    void apply(Policy... policies) {
        assertThat(commit(new Move.ApplyPolicies(
                        Stream.of(policies).map(p -> new PolicyVersion(p, 0)).toList())))
                .isInstanceOf(Outcome.PoliciesApplied.class);
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = now() + Duration.ofSeconds(200).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(now()).as("simulated time while waiting").isLessThan(deadline);
            run(0.001);
        }
    }

    SimulatedAgent join(String region) {
        return ready(cluster.startAgent(region));
    }

    SimulatedAgent ready(SimulatedAgent agent) {
        runUntil(agent.agent()::isReady);
        return agent;
    }

    List<SimulatedAgent> threeRegions() {
        return List.of(join("us"), join("eu"), join("ap"));
    }

    void send(SimulatedAgent agent, String tenant, long cost, Consumer<Decision> done) {
        agent.decide(new Request().tenant(tenant).cost(cost), decision -> {
            record(tenant, cost, decision);
            done.accept(decision);
        });
    }

    /** One request that may wait. */
    Decision ask(SimulatedAgent agent, String tenant, long cost) {
        Decision decision = ask(agent, new Request().tenant(tenant).cost(cost));
        record(tenant, cost, decision);
        return decision;
    }

    Decision ask(SimulatedAgent agent, Request request) {
        List<Decision> answer = new ArrayList<>();
        agent.decide(request, answer::add);
        runUntil(() -> !answer.isEmpty());
        return answer.get(0);
    }

    /** Sends requests one after another until one is refused, and returns how many were not. */
    long spendAll(SimulatedAgent agent, String tenant) {
        long admitted = 0;
        while (ask(agent, tenant, 1).reason() == Reason.OK) {
            admitted++;
        }
        return admitted;
    }

    /** What the agent could admit this instant. It only checks, so it causes no ask. */
    Decision peek(SimulatedAgent agent, String tenant) {
        Decision decision = new Decision();
        agent.agent().tryAcquire(new Request().tenant(tenant).cost(0), decision);
        return decision;
    }

    /** Takes the whole local slice of a key that has no account, in one request, which causes no ask. */
    long drainQuietly(SimulatedAgent agent, String tenant) {
        long tokens = peek(agent, tenant).remaining();
        return tokens > 0 && tryAcquire(agent, tenant, tokens) ? tokens : 0;
    }

    /** Takes every whole token that the agent will give this instant. */
    long drain(SimulatedAgent agent, String tenant) {
        long taken = 0;
        for (long cost = Long.highestOneBit(Math.max(1, peek(agent, tenant).remaining())); cost > 0; cost /= 2) {
            taken += tryAcquire(agent, tenant, cost) ? cost : 0;
        }
        return taken;
    }

    /** Drains the key at every running agent, every 10 ms. */
    long drainFor(double seconds, String tenant, SimulatedAgent... agents) {
        long taken = 0;
        for (int tick = 0; tick < seconds * 100; tick++) {
            for (SimulatedAgent agent : agents) {
                taken += agent.isRunning() ? drain(agent, tenant) : 0;
            }
            run(0.01);
        }
        return taken;
    }

    boolean tryAcquire(SimulatedAgent agent, String tenant, long cost) {
        Decision decision = new Decision();
        agent.agent().tryAcquire(new Request().tenant(tenant).cost(cost), decision);
        record(tenant, cost, decision);
        return decision.reason() == Reason.OK;
    }

    /** The key's account, or the template if it has none. */
    LedgerView.AccountView account(String tenant) {
        Ledger ledger = cluster.coordinators.ledger();
        return Inspector.show(
                        ledger,
                        "p",
                        OptionalLong.of(ledger.digest().orElseThrow().of(tenant)),
                        1)
                .accounts()
                .get(0);
    }

    LedgerView.AccountView template() {
        return Inspector.show(cluster.coordinators.ledger(), "p", OptionalLong.empty(), 1)
                .accounts()
                .get(0);
    }

    static long burstOf(LedgerView.AccountView account, String region) {
        return account.leases().stream()
                        .filter(lease -> lease.region().equals(region))
                        .mapToLong(LedgerView.LeaseView::burst)
                        .sum()
                / Units.MICROS_PER_TOKEN;
    }

    void assertCeilingHeld(Policy policy) {
        assertThat(admissions).isNotEmpty();
        CeilingChecker checker = new CeilingChecker(
                policy.sustainedRate().tokens(), policy.sustainedRate().period(), policy.burstTokens());
        admissions.forEach((tenant, history) -> {
            var verdict = checker.check(history);
            assertThat(verdict.holds()).as("%s: %s", tenant, verdict).isTrue();
        });
        assertThat(Inspector.verify(cluster.coordinators.ledger()).violations()).isEmpty();
    }

    long emergencyCost(String tenant) {
        return emergencyCosts.getOrDefault(tenant, 0L);
    }

    private void record(String tenant, long cost, Decision decision) {
        if (decision.reason() == Reason.EMERGENCY) {
            emergencyCosts.merge(tenant, cost, Long::sum);
        }
        if (decision.reason() == Reason.OK && cost > 0) {
            admissions.computeIfAbsent(tenant, unused -> new ArrayList<>()).add(new Admission(now(), now(), cost));
        }
    }
}
