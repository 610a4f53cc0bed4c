package io.headgate.simulator.run;

import io.headgate.model.KeyDigest;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Regions;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Picks each request's region and agent from the seed, as a load balancer would. */
final class Router {
    private final Setup setup;
    private final SplittableRandom random;
    private final KeyDigest homes;
    private final List<List<Route>> routes = new ArrayList<>();
    private final int[] restarts;

    Router(Setup setup) {
        this.setup = setup;
        // Not the seed itself, from which the cluster and a scenario draw.
        this.random = new SplittableRandom(new KeyDigest(setup.seed(), 0).of("routes"));
        this.homes = new KeyDigest(random.nextLong(), random.nextLong());
        this.restarts = new int[setup.regions().size()];
        for (int region = 0; region < restarts.length; region++) {
            routes.add(routesTo(region));
        }
    }

    Route route(Arrival arrival) {
        return routes.get(regionOf(arrival)).get(random.nextInt(setup.agentsPerRegion()));
    }

    /** The region's agents are new processes from now on. */
    void restarted(int region) {
        restarts[region]++;
        routes.set(region, routesTo(region));
    }

    private int regionOf(Arrival arrival) {
        if (arrival.region() != null) {
            return Regions.indexOf(setup.regions(), arrival.region());
        }
        String client = setup.sticky() == null ? null : arrival.attributes().get(setup.sticky());
        return client == null ? random.nextInt(routes.size()) : Math.floorMod(homes.of(client), routes.size());
    }

    private List<Route> routesTo(int region) {
        String name = setup.regions().get(region);
        String run = restarts[region] == 0 ? "" : ", restart " + restarts[region];
        return IntStream.range(0, setup.agentsPerRegion())
                .mapToObj(seat -> new Route(region, seat, name, name + "-" + (seat + 1) + run))
                .toList();
    }
}
