package io.headgate.simulator.run;

import io.headgate.model.policy.Window;
import io.headgate.simulator.cluster.SimulatedCluster;
import io.headgate.simulator.traffic.InputException;
import io.headgate.simulator.traffic.Regions;
import io.headgate.simulator.traffic.Traffic;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster to simulate, and what happens to it. The constructor throws {@link InputException}.
 *
 * @param sticky the attribute whose value fixes the region of a request that names none, or null to draw each afresh
 * @param hold for how long each request holds its part of a concurrency limit
 */
public record Setup(
        List<String> regions,
        int agentsPerRegion,
        Duration roundTrip,
        long seed,
        @Nullable String sticky,
        List<Fault> faults,
        Duration hold) {
    public static final Duration USUAL_HOLD = Duration.ofSeconds(1);
    public static final int MAX_AGENTS = 1_000;
    public static final int MAX_FAULTS = 1_000;
    public static final Duration MAX_ROUND_TRIP = Duration.ofSeconds(2);

    public Setup {
        regions = List.copyOf(regions);
        faults = faults.stream().sorted(Comparator.comparing(Fault::at)).toList();
        checkRegions(regions);
        require(
                agentsPerRegion >= 1 && agentsPerRegion <= MAX_AGENTS / regions.size(),
                "the agents per region must be from 1 to " + MAX_AGENTS / regions.size());
        require(
                !roundTrip.isNegative() && roundTrip.compareTo(MAX_ROUND_TRIP) <= 0,
                "the round trip must be at most " + MAX_ROUND_TRIP.toSeconds() + "s");
        require(
                !hold.isNegative() && !hold.isZero() && hold.compareTo(Window.MAX_LENGTH) <= 0,
                "the hold must be above zero, and at most 366d");
        require(faults.size() <= MAX_FAULTS, "there may be at most " + MAX_FAULTS + " faults");
        for (Fault fault : faults) {
            if (!fault.region().isEmpty()) {
                requireAmong(regions, fault.region(), "the fault " + fault);
            }
        }
    }

    /** Three regions with an agent each, the usual round trip, and no faults. */
    public static Setup usual(long seed) {
        return new Setup(Regions.USUAL, 1, SimulatedCluster.USUAL_ROUND_TRIP, seed, null, List.of(), USUAL_HOLD);
    }

    public Setup withAgentsPerRegion(int agents) {
        return new Setup(regions, agents, roundTrip, seed, sticky, faults, hold);
    }

    public Setup withSticky(String attribute) {
        return new Setup(regions, agentsPerRegion, roundTrip, seed, attribute, faults, hold);
    }

    public Setup withFaults(List<Fault> newFaults) {
        return new Setup(regions, agentsPerRegion, roundTrip, seed, sticky, newFaults, hold);
    }

    public Setup withHold(Duration newHold) {
        return new Setup(regions, agentsPerRegion, roundTrip, seed, sticky, faults, newHold);
    }

    void checkServes(Traffic traffic) {
        traffic.regions().forEach(region -> requireAmong(regions, region, "the traffic"));
        require(
                sticky == null || traffic.attributes().contains(sticky),
                "no request has " + sticky + ", so regions cannot stick to it");
    }

    private static void checkRegions(List<String> regions) {
        require(
                !regions.isEmpty() && regions.size() <= Regions.MAX_REGIONS,
                "there must be 1 to " + Regions.MAX_REGIONS + " regions");
        for (int i = 0; i < regions.size(); i++) {
            try {
                Regions.checked(regions.get(i));
            } catch (IllegalArgumentException e) {
                throw new InputException("'" + regions.get(i) + "': " + e.getMessage());
            }
            require(Regions.indexOf(regions, regions.get(i)) == i, "the region " + regions.get(i) + " is named twice");
        }
    }

    private static void requireAmong(List<String> regions, String region, String source) {
        require(
                Regions.indexOf(regions, region) >= 0,
                source + " names the region " + region + ", but the regions are " + String.join(", ", regions));
    }

    private static void require(boolean holds, String cause) {
        if (!holds) {
            throw new InputException(cause);
        }
    }
}
