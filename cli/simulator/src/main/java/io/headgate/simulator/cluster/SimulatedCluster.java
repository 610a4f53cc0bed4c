package io.headgate.simulator.cluster;

import io.headgate.agent.Agent;
import java.time.Duration;
import java.util.SplittableRandom;

/** Coordinators and agents on one timeline. */
public final class SimulatedCluster {
    public static final Duration USUAL_ROUND_TRIP = Duration.ofMillis(80);
    public static final Duration USUAL_COMMIT = Duration.ofMillis(40);

    public final Timeline timeline = new Timeline();
    public final SimulatedCoordinators coordinators;

    private final SplittableRandom random;
    private final Duration roundTrip;
    private int agentsStarted;
    private int historyLines;

    public SimulatedCluster(long seed) {
        this(seed, USUAL_ROUND_TRIP, USUAL_COMMIT);
    }

    public SimulatedCluster(long seed, Duration roundTrip, Duration commit) {
        this.random = new SplittableRandom(seed);
        this.roundTrip = roundTrip;
        this.coordinators = new SimulatedCoordinators(timeline, random.split(), commit);
    }

    /** Agents started after this can settle and release their decisions. */
    public void keepHistory(int lines) {
        historyLines = lines;
    }

    public SimulatedAgent startAgent(String region) {
        return startAgent(region, Agent.Settings.DEFAULT_MAX_TRACKED_KEYS);
    }

    public SimulatedAgent startAgent(String region, int maxTrackedKeys) {
        Agent.Settings settings = new Agent.Settings(
                region,
                region + "-" + ++agentsStarted,
                maxTrackedKeys,
                Agent.Settings.DEFAULT_MAX_WAITERS,
                Agent.Settings.DEFAULT_MAX_POLICY_AGE,
                historyLines);
        return new SimulatedAgent(timeline, random.split(), coordinators, settings, roundTrip);
    }
}
