package io.headgate.chaos.faults;

import io.headgate.chaos.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The faults that take hold at once, whatever state the cluster is in. */
final class Strikes {
    private static final int ALL_PACKETS = 100;
    private static final int SOME_PACKETS = 15;

    private Strikes() {}

    static BooleanSupplier killLeader(Stage stage) {
        BooleanSupplier effect = stage.newLeaderServes();
        stage.nemesis.kill(stage.leader());
        return effect;
    }

    static BooleanSupplier killAgent(Stage stage) {
        stage.nemesis.kill(stage.agent());
        return Stage.EVIDENT;
    }

    static BooleanSupplier killEverything(Stage stage) {
        stage.shuffled(stage.cluster.servers()).forEach(stage.nemesis::kill);
        return Stage.EVIDENT;
    }

    /** Writes that keep coming can keep a Ratis leader from noticing that it has lost its majority. */
    static BooleanSupplier isolateLeader(Stage stage) {
        String leader = stage.leader();
        BooleanSupplier effect = stage.newLeaderServes();
        stage.operators.press(leader);
        stage.nemesis.partition(leader, stage.membersBut(leader));
        return effect;
    }

    static BooleanSupplier loseMajority(Stage stage) {
        List<String> members = stage.shuffled(stage.cluster.members());
        members.subList(0, members.size() / 2 + 1).forEach(id -> stage.nemesis.kill(stage.victim(id)));
        return stage.refusing(Cluster.REGIONS);
    }

    /** Two halves, one with the leader, that see each other only through the member between them. */
    static BooleanSupplier bridge(Stage stage) {
        String leader = stage.leader();
        List<String> line = new ArrayList<>(List.of(leader));
        line.addAll(stage.membersBut(leader));
        int middle = line.size() / 2;
        line.subList(0, middle).forEach(id -> stage.nemesis.partition(id, line.subList(middle + 1, line.size())));
        return stage.serviceGoesOn();
    }

    static BooleanSupplier oneWayLeader(Stage stage) {
        String leader = stage.leader();
        BooleanSupplier effect = stage.newLeaderServes();
        oneWay(stage, leader, stage.membersBut(leader));
        return effect;
    }

    static BooleanSupplier oneWayRegion(Stage stage) {
        String region = stage.agent();
        oneWay(stage, region, stage.cluster.members());
        return stage.refusing(List.of(region));
    }

    static BooleanSupplier cutOffRegion(Stage stage) {
        String region = stage.agent();
        stage.nemesis.cutOff(region);
        return stage.refusing(List.of(region));
    }

    /** TCP turns the loss into delays of up to seconds, on every link. */
    static BooleanSupplier losePackets(Stage stage) {
        List<String> servers = stage.cluster.servers();
        servers.forEach(server -> stage.nemesis.dropInbound(server, servers, SOME_PACKETS));
        return Stage.EVIDENT;
    }

    static BooleanSupplier pauseAgent(Stage stage) {
        stage.nemesis.pause(stage.agent());
        return Stage.EVIDENT;
    }

    static BooleanSupplier pauseLeader(Stage stage) {
        BooleanSupplier effect = stage.newLeaderServes();
        stage.nemesis.pause(stage.leader());
        return effect;
    }

    /** Every server's wall clock jumps by seconds, and then by up to an hour, either way. */
    static BooleanSupplier stepWallClocks(Stage stage) {
        for (int mostSeconds : List.of(10, 3_600)) {
            for (String server : stage.shuffled(stage.cluster.servers())) {
                int seconds = stage.random.nextInt(mostSeconds / 10, mostSeconds);
                stage.nemesis.setWallClock(server, Duration.ofSeconds(stage.random.nextBoolean() ? seconds : -seconds));
            }
        }
        return () -> Cluster.REGIONS.stream()
                .allMatch(region -> stage.wallClockError(region).abs().toMinutes() >= 5);
    }

    private static void oneWay(Stage stage, String server, List<String> others) {
        if (stage.random.nextBoolean()) {
            stage.nemesis.dropInbound(server, others, ALL_PACKETS);
        } else {
            others.forEach(other -> stage.nemesis.dropInbound(other, List.of(server), ALL_PACKETS));
        }
    }
}
