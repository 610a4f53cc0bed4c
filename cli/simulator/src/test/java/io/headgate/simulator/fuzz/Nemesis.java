package io.headgate.simulator.fuzz;

import io.headgate.model.Drift;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Causes one random fault after another. Each seed has its own mix, so that rare faults also come thick and fast. */
final class Nemesis {
    private static final int MAX_AGENTS = 6;

    private final Trial trial;
    private final SplittableRandom random;
    private final List<Consumer<SimulatedAgent>> faults = new ArrayList<>();
    private final long longestGapNanos;
    private boolean stopped;

    Nemesis(Trial trial, SplittableRandom random) {
        this.trial = trial;
        this.random = random;
        this.longestGapNanos = random.nextLong(300_000_000, 3_000_000_000L);
        List<Consumer<SimulatedAgent>> all = List.of(
                agent -> forAWhile(agent::partition, agent::heal),
                this::cutOffRegion,
                agent -> forAWhile(agent.up::cut, agent.up::heal),
                agent -> forAWhile(agent.down::cut, agent.down::heal),
                agent -> forAWhile(agent.up::hold, agent.up::heal),
                agent -> forAWhile(agent.down::hold, agent.down::heal),
                this::deliverLateAndCutOff,
                agent -> forAWhile(() -> degrade(random.nextBoolean() ? agent.up : agent.down), agent::heal),
                agent -> trial.cluster.coordinators.killLeader(aWhile()),
                agent -> agent.pause(aWhile()),
                agent -> agent.suspend(aWhile().plusSeconds(1)),
                agent -> replace(agent, agent::crash),
                agent -> replace(agent, agent::shutDown),
                agent -> join(),
                agent -> agent.setDrift(drift()),
                this::stepWallClock,
                agent -> trial.cluster.coordinators.setDrift(drift()),
                agent -> trial.changePolicy(),
                agent -> trial.deleteAndRecreatePolicy());
        while (faults.size() < 2) {
            all.stream().filter(fault -> random.nextInt(5) < 2).forEach(faults::add);
        }
    }

    void start() {
        trial.cluster.timeline.after(random.nextLong(longestGapNanos), () -> {
            if (!stopped) {
                faults.get(random.nextInt(faults.size())).accept(trial.agents.get(random.nextInt(trial.agents.size())));
                start();
            }
        });
    }

    void stop() {
        stopped = true;
        trial.agents.forEach(SimulatedAgent::heal);
    }

    /** Acks arrive long after their heartbeats were sent, and are the last that the holder hears. */
    private void deliverLateAndCutOff(SimulatedAgent agent) {
        agent.down.hold();
        trial.cluster.timeline.after(trial.policy.leaseDuration().toNanos() / 5, agent.up::cut);
        trial.cluster.timeline.after(random.nextLong(1_000_000_000, 2_000_000_000), agent.down::heal);
        trial.cluster.timeline.after(Trial.LONGEST_FAULT.toNanos(), agent.up::heal);
    }

    /** Not during a suspend: a step back would hide it, and the guarantee assumes that it shows. */
    private void stepWallClock(SimulatedAgent agent) {
        Duration error = aWhile().minus(aWhile());
        if (agent.isRunning()) {
            agent.setWallError(error);
        }
    }

    private void cutOffRegion(SimulatedAgent one) {
        List<SimulatedAgent> region = trial.agents.stream()
                .filter(agent -> agent.region().equals(one.region()))
                .toList();
        forAWhile(() -> region.forEach(SimulatedAgent::partition), () -> region.forEach(SimulatedAgent::heal));
    }

    private void forAWhile(Runnable begin, Runnable end) {
        begin.run();
        trial.cluster.timeline.after(aWhile().toNanos(), end);
    }

    private void degrade(Wire<?> wire) {
        wire.degrade(random.nextDouble(0.4), random.nextDouble(0.4), aWhile().dividedBy(4));
    }

    private void replace(SimulatedAgent agent, Runnable stop) {
        stop.run();
        trial.agents.remove(agent);
        if (trial.agents.isEmpty() || random.nextInt(4) > 0) {
            trial.join(agent.region());
        }
    }

    private void join() {
        if (trial.agents.size() < MAX_AGENTS) {
            trial.join(Trial.REGIONS.get(random.nextInt(Trial.REGIONS.size())));
        }
    }

    private long drift() {
        return random.nextBoolean() ? Drift.MAX_PPM : -Drift.MAX_PPM;
    }

    /** Up to {@link Trial#LONGEST_FAULT}, which is several leases, and as often well under one. */
    private Duration aWhile() {
        return Duration.ofNanos(random.nextLong(Trial.LONGEST_FAULT.toNanos() / (random.nextBoolean() ? 1 : 4)));
    }
}
