package io.headgate.simulator.scenario;

import io.headgate.model.KeyDigest;
import io.headgate.simulator.traffic.Arrival;
import io.headgate.simulator.traffic.Traffic;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Flows, merged in order of time. */
record ScenarioTraffic(List<Flow> flows, long spanNanos, List<String> clusterRegions) implements Traffic {
    @Override
    public Iterator<Arrival> arrivals(long seed) {
        // Not the seed itself, from which the cluster draws.
        SplittableRandom random = new SplittableRandom(new KeyDigest(seed, 0).of("flows"));
        PriorityQueue<FlowPlayer> players = new PriorityQueue<>(Comparator.comparingLong(FlowPlayer::nanos));
        flows.stream()
                .map(flow -> new FlowPlayer(flow, spanNanos, random.split()))
                .filter(FlowPlayer::hasNext)
                .forEach(players::add);
        return new Iterator<>() {
            private long index;

            @Override
            public boolean hasNext() {
                return !players.isEmpty();
            }

            @Override
            public Arrival next() {
                FlowPlayer first = players.remove();
                Arrival arrival = first.next(index++, clusterRegions);
                if (first.hasNext()) {
                    players.add(first);
                }
                return arrival;
            }
        };
    }

    @Override
    public List<String> regions() {
        Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        flows.stream().flatMap(flow -> Stream.ofNullable(flow.region())).forEach(named::add);
        return List.copyOf(named);
    }

    @Override
    public Set<String> attributes() {
        return flows.stream()
                .flatMap(flow -> Stream.concat(flow.attributes().keySet().stream(), flow.keys().keySet().stream()))
                .collect(Collectors.toSet());
    }
}
