package io.headgate.simulator.run;

import io.headgate.agent.Decision;
import io.headgate.agent.Request;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.policy.Algorithm;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.SimulatedCluster;
import io.headgate.simulator.traffic.InputException;
import io.headgate.simulator.traffic.Regions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A running cluster with the policies applied, and the faults that can be done to it. */
final class Fleet {
    /** A decision needs an id to be released, but nothing reads the history. */
    private static final int HISTORY_LINES = 16;

    private static final Duration TICK = Duration.ofMillis(100);
    private static final Duration LONGEST_START = Duration.ofMinutes(2);

    /** For the standing leases of the last agent to join to be filled. */
    private static final Duration SETTLE = Duration.ofSeconds(5);

    final SimulatedCluster cluster;

    private final Setup setup;
    private final List<Site> sites = new ArrayList<>();
    private long leaderlessUntilNanos;

    /** When it returns, the wall clocks of a cluster with fixed windows show {@code originNanos}. */
    Fleet(List<Policy> policies, Setup setup, long originNanos) {
        this.setup = setup;
        this.cluster = new SimulatedCluster(setup.seed(), setup.roundTrip(), SimulatedCluster.USUAL_COMMIT);
        if (policies.stream().anyMatch(policy -> policy.algorithm() instanceof Algorithm.Concurrency)) {
            cluster.keepHistory(HISTORY_LINES);
        }
        List<Outcome> outcome = new ArrayList<>();
        cluster.coordinators.submit(
                new Move.ApplyPolicies(policies.stream()
                        .map(policy -> new PolicyVersion(policy, 0))
                        .toList()),
                outcome::add);
        await(() -> !outcome.isEmpty());
        if (outcome.get(0) instanceof Outcome.Refused refused) {
            throw new InputException("the policies cannot be applied: " + refused.detail());
        }
        setup.regions().forEach(region -> sites.add(new Site(region)));
        await(() -> sites.stream()
                .flatMap(site -> site.agents.stream())
                .allMatch(agent -> agent.agent().isReady()));
        if (TrafficClock.needsCalendar(policies)) {
            cluster.timeline.setWallNanos(originNanos - SETTLE.toNanos());
        }
        cluster.timeline.runFor(SETTLE);
    }

    /** Calls back exactly once, and at the latest when the longest {@code max_wait} has passed. */
    void decide(Route route, Request request, Consumer<Decision> done) {
        Site site = sites.get(route.region());
        if (site.crashes > 0) {
            done.accept(new Decision());
            return;
        }
        SimulatedAgent agent = site.agents.get(route.seat());
        Call call = new Call(site, decision -> {
            if (decision.holds()) {
                cluster.timeline.after(
                        setup.hold().toNanos(), () -> agent.agent().release(decision.id(), limitId -> {}));
            }
            done.accept(decision);
        });
        agent.decide(request, call);
        if (!call.answered) {
            site.waiting.add(call);
        }
    }

    boolean hasWaiters() {
        return sites.stream().anyMatch(site -> !site.waiting.isEmpty());
    }

    /** Faults may overlap: each lasts its own length, whatever the others do. */
    void schedule(Fault fault, TrafficClock clock, Router router) {
        int region = Regions.indexOf(setup.regions(), fault.region());
        clock.at(fault.startNanos(), () -> {
            clock.busyUntil(fault.kind() == Fault.Kind.KILL_LEADER ? fault.endNanos() : fault.startNanos());
            switch (fault.kind()) {
                case PARTITION -> sites.get(region).addPartitions(1);
                case CRASH -> sites.get(region).crash();
                case KILL_LEADER -> {
                    leaderlessUntilNanos = Math.max(leaderlessUntilNanos, fault.endNanos());
                    cluster.coordinators.killLeader(Duration.ofNanos(leaderlessUntilNanos - fault.startNanos()));
                }
            }
        });
        clock.at(fault.endNanos(), () -> {
            clock.busyUntil(fault.endNanos());
            if (fault.kind() == Fault.Kind.PARTITION) {
                sites.get(region).addPartitions(-1);
            } else if (fault.kind() == Fault.Kind.CRASH && --sites.get(region).crashes == 0) {
                sites.get(region).start();
                router.restarted(region);
            }
        });
    }

    private void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (cluster.timeline.nowNanos() > LONGEST_START.toNanos()) {
                throw new InputException("the agents never get a valid lease;"
                        + " the round trip is too long for the policies' lease_duration");
            }
            cluster.timeline.runFor(TICK);
        }
    }

    /** One region's agents. */
    private final class Site {
        final String region;
        final List<SimulatedAgent> agents = new ArrayList<>();
        final Set<Call> waiting = new LinkedHashSet<>();
        int partitions;
        int crashes;

        Site(String region) {
            this.region = region;
            start();
        }

        void start() {
            agents.clear();
            for (int i = 0; i < setup.agentsPerRegion(); i++) {
                agents.add(cluster.startAgent(region));
            }
            addPartitions(0);
        }

        void addPartitions(int change) {
            partitions += change;
            agents.forEach(partitions > 0 ? SimulatedAgent::partition : SimulatedAgent::heal);
        }

        void crash() {
            crashes++;
            agents.forEach(SimulatedAgent::crash);
            List.copyOf(waiting).forEach(call -> call.accept(new Decision()));
        }
    }

    private static final class Call implements Consumer<Decision> {
        private final Site site;
        private final Consumer<Decision> done;
        boolean answered;

        Call(Site site, Consumer<Decision> done) {
            this.site = site;
            this.done = done;
        }

        @Override
        public void accept(Decision decision) {
            if (!answered) {
                answered = true;
                if (!site.waiting.isEmpty()) {
                    site.waiting.remove(this);
                }
                done.accept(decision);
            }
        }
    }
}
