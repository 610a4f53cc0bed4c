package io.headgate.simulator.fuzz;

import io.headgate.agent.Decision;
import io.headgate.agent.Request;
import io.headgate.simulator.cluster.SimulatedAgent;
import java.util.SplittableRandom;

/**
 * Tries to overshoot. It lets the buckets fill, and then takes everything from every holder at one instant: at random,
 * and just as a share is moving. Some keys it drains quietly, so that they stay on the template.
 */
final class GreedyClient {
    private final Trial trial;
    private final SplittableRandom random;
    private final Request request = new Request();
    private final Decision decision = new Decision();
    private boolean resting;
    private boolean stopped;

    GreedyClient(Trial trial, SplittableRandom random) {
        this.trial = trial;
        this.random = random;
    }

    void start() {
        switchMood();
        act();
    }

    void stop() {
        stopped = true;
    }

    /** Strikes as the news of a committed move reaches the holders, or just before. */
    void moved() {
        if (random.nextInt(6) == 0) {
            trial.cluster.timeline.after(random.nextLong(2 * trial.roundTripNanos), this::drainEverywhere);
        }
    }

    private void switchMood() {
        resting = random.nextInt(5) < 2;
        if (!stopped) {
            trial.cluster.timeline.after(random.nextLong(3_000_000_000L), this::switchMood);
        }
    }

    private void act() {
        SimulatedAgent agent = trial.agents.get(random.nextInt(trial.agents.size()));
        if (random.nextInt(3) == 0) {
            drainEverywhere();
        } else if (!resting && !stopped && agent.isRunning()) {
            String key = trial.keys.get(random.nextInt(Trial.ASKING_KEYS));
            long cost = 1 + random.nextLong(random.nextBoolean() ? 1 : trial.policy.burstTokens());
            agent.decide(new Request().tenant(key).cost(cost), answer -> trial.decided(key, agent, cost, answer));
        }
        if (!stopped) {
            trial.cluster.timeline.after(random.nextLong(300_000_000), this::act);
        }
    }

    private void drainEverywhere() {
        for (int i = 0; i < trial.keys.size() && !resting && !stopped; i++) {
            if (random.nextInt(4) > 0) {
                for (SimulatedAgent agent : trial.agents) {
                    if (agent.isRunning()) {
                        drain(agent, trial.keys.get(i), i < Trial.ASKING_KEYS);
                    }
                }
            }
        }
    }

    private void drain(SimulatedAgent agent, String key, boolean asking) {
        agent.agent().tryAcquire(request.tenant(key).cost(0), decision);
        long known = decision.remaining();
        if (known > 0 && !take(agent, key, known) && asking) {
            // Some of what is known to remain is elsewhere.
            for (long cost = Long.highestOneBit(known); cost > 0; cost /= 2) {
                take(agent, key, cost);
            }
        }
    }

    private boolean take(SimulatedAgent agent, String key, long cost) {
        agent.agent().tryAcquire(request.tenant(key).cost(cost), decision);
        trial.decided(key, agent, cost, decision);
        return decision.allowed();
    }
}
