package io.headgate.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.workload.Plan;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The faults that take several steps, and need the coordinators to be healthy at the first. */
final class Procedures {
    /** All the drift that the guarantee allows, so the ceiling is checked with no allowance for it. */
    private static final double MAX_DRIFT = 0.001;

    private static final int MAX_MEMBERS = 5;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Several times the space that Ratis sets aside for its log in advance. */
    private static final int MAX_LARGE_WRITES = 40;

    private Procedures() {}

    /** A fast leader frees a lease early. A slow agent keeps it late, and a fast one refills too quickly. */
    static BooleanSupplier drift(Stage stage) throws IOException {
        String coordinator = stage.member();
        stage.nemesis.restartWithDrift(coordinator, 1 + MAX_DRIFT);
        List<String> regions = stage.shuffled(Cluster.REGIONS);
        stage.nemesis.restartWithDrift(stage.victim(regions.get(0)), 1 + MAX_DRIFT);
        stage.nemesis.restartWithDrift(stage.victim(regions.get(1)), 1 - MAX_DRIFT);
        // It is refused until the coordinator has caught up.
        await().atMost(PATIENCE)
                .untilAsserted(() -> stage.cluster.operator().run("cluster", "transfer-leader", coordinator));
        return () -> stage.wallClockError(regions.get(0)).toHours() >= 2;
    }

    /** The coordinator must stop at its first failed write, and survive a start on the disk that is still full. */
    static BooleanSupplier fillDisk(Stage stage) throws IOException, InterruptedException {
        String victim = stage.random.nextBoolean() ? stage.leader() : stage.member();
        Api other = stage.cluster.api(stage.membersBut(victim).get(0));
        stage.nemesis.fillDisk(victim);
        Map<String, Object> large = Plan.ofSize(800_000).policy();
        for (int i = 0; i < MAX_LARGE_WRITES && stage.nemesis.exitCode(victim).isEmpty(); i++) {
            other.call("PUT", "/v1/uploads/large/1", large);
        }
        await(victim + " stops on its full disk")
                .atMost(PATIENCE)
                .until(() -> stage.nemesis.exitCode(victim).isPresent());
        assertThat(stage.nemesis.exitCode(victim)).contains(1);
        stage.nemesis.startOnFullDisk(victim);
        return stage.serviceGoesOn();
    }

    static BooleanSupplier wipeFollower(Stage stage) throws IOException {
        String follower = stage.victim(
                stage.membersBut(stage.cluster.leadership().leader()).get(0));
        stage.nemesis.wipe(follower);
        stage.nemesis.restart(follower);
        return Stage.EVIDENT;
    }

    static BooleanSupplier restartInTurn(Stage stage) throws IOException {
        for (String id : stage.shuffled(stage.cluster.members())) {
            stage.nemesis.stop(id);
            stage.nemesis.restart(id);
        }
        for (String region : stage.shuffled(Cluster.REGIONS)) {
            stage.nemesis.bounce(region);
        }
        return Stage.EVIDENT;
    }

    static BooleanSupplier replaceMember(Stage stage) throws IOException, InterruptedException {
        String leaving = stage.random.nextBoolean() ? stage.leader() : stage.member();
        boolean addsFirst = stage.cluster.members().size() < MAX_MEMBERS;
        if (addsFirst) {
            stage.victim(stage.nemesis.addMember());
        }
        stage.nemesis.removeMember(leaving);
        if (!addsFirst) {
            stage.victim(stage.nemesis.addMember());
        }
        return () -> Set.copyOf(stage.cluster
                        .api(stage.cluster.members().get(0))
                        .get("/v1/cluster")
                        .body()
                        .path("members")
                        .findValuesAsText("id"))
                .equals(Set.copyOf(stage.cluster.members()));
    }
}
