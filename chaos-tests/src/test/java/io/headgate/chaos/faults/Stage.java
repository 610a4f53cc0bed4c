package io.headgate.chaos.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.cluster.Nemesis;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Observation;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Operators;
import io.headgate.chaos.workload.Plans;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a fault acts on and watches, for one episode. */
public final class Stage {
    /** For a fault that shows itself by the success of the command that causes it. */
    static final BooleanSupplier EVIDENT = () -> true;

    final Cluster cluster;
    final Nemesis nemesis;
    final Operators operators;
    final Random random;
    private final Client client;
    private final Set<String> victims = new LinkedHashSet<>();

    public Stage(Cluster cluster, Nemesis nemesis, Client client, Operators operators, Random random) {
        this.cluster = cluster;
        this.nemesis = nemesis;
        this.client = client;
        this.operators = operators;
        this.random = random;
    }

    /** The servers that were picked since the last call. */
    public List<String> takeVictims() {
        List<String> taken = List.copyOf(victims);
        victims.clear();
        return taken;
    }

    /** The last leader that an operator saw, which an earlier fault may have hit. */
    String leader() {
        String leader = lastStatus().required("leader").asText();
        return victim(
                cluster.members().contains(leader) ? leader : cluster.members().get(0));
    }

    String agent() {
        return victim(shuffled(Cluster.REGIONS).get(0));
    }

    String member() {
        return victim(shuffled(cluster.members()).get(0));
    }

    String victim(String server) {
        victims.add(server);
        return server;
    }

    /** In a random order. */
    List<String> membersBut(String one) {
        return shuffled(cluster.members().stream().filter(id -> !id.equals(one)).toList());
    }

    List<String> shuffled(List<String> names) {
        List<String> copy = new ArrayList<>(names);
        Collections.shuffle(copy, random);
        return copy;
    }

    /** Once the leases of now have run out, every region still admits. */
    BooleanSupplier serviceGoesOn() {
        long lapsedNanos = System.nanoTime() + Plans.LEASE.toNanos();
        return () -> Cluster.REGIONS.stream()
                .allMatch(region -> since(lapsedNanos, region).anyMatch(Call::admitted));
    }

    /** The same, and under a leader of a higher epoch. Ask for it before the fault. */
    BooleanSupplier newLeaderServes() {
        long epoch = lastStatus().required("epoch").asLong();
        BooleanSupplier serves = serviceGoesOn();
        return () -> lastStatus().required("epoch").asLong() > epoch && serves.getAsBoolean();
    }

    /** Once the leases of now have run out, these regions have refused everything for a second. */
    BooleanSupplier refusing(List<String> regions) {
        long lapsedNanos = System.nanoTime() + Plans.LEASE.toNanos();
        return () -> regions.stream()
                .allMatch(region -> since(Math.max(lapsedNanos, System.nanoTime() - 1_000_000_000), region)
                        .map(Call::reason)
                        .collect(Collectors.toSet())
                        .equals(Set.of("no_lease")));
    }

    /** How far the agent's own wall clock, as a decision's explanation shows it, is ahead of the truth. */
    Duration wallClockError(String region) {
        Api agent = cluster.api(region);
        String id = agent.call("POST", "/v1/decisions", Map.of())
                .body()
                .required("decision_id")
                .asText();
        return Duration.between(
                Instant.now(),
                Instant.parse(
                        agent.get("/v1/decisions/" + id).ok().required("at").asText()));
    }

    private Stream<Call> since(long nanos, String region) {
        return client.historySince(nanos).under(Plans.SATURATED.id()).in(region).calls().stream();
    }

    private JsonNode lastStatus() {
        return operators.observations().stream()
                .filter(observation -> observation.is(Observation.Kind.CLUSTER))
                .max(Comparator.comparingLong(Observation::sentNanos))
                .orElseThrow()
                .body();
    }
}
