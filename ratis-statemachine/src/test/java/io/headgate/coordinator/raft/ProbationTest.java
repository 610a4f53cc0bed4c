package io.headgate.coordinator.raft;

import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.freePort;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.model.Endpoint;
import io.headgate.protocol.PeerReport;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.ratis.grpc.server.GrpcServices;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real nodes of three. The one that is catching up was told of a log that the other never had. */
class ProbationTest {
    private final List<String> halts = new CopyOnWriteArrayList<>();

    @Test
    void aMemberThatHasNotCaughtUpNeitherVotesNorCampaigns(@TempDir Path folder) throws Exception {
        Map<String, Endpoint> peers = Map.of("c1", freePort(), "c2", freePort(), "c3", freePort());
        List<PeerReport.Peer> members = Peers.listed(peers);
        try (DataFolder first = DataFolder.inspect(folder.resolve("c1"), "c1");
                DataFolder second = DataFolder.inspect(folder.resolve("c2"), "c2");
                RaftNode wiped = node("c1", peers, first);
                RaftNode lagging = node("c2", peers, second)) {
            GrpcServices.Customizer none = GrpcServices.Customizer.getDefaultInstance();
            wiped.admit(
                    new Admission.CatchUp(new PeerReport(
                            "c3", "", PeerReport.Stage.VOTING, true, 7, 100, members, PeerReport.Digest.NONE)),
                    none);
            lagging.admit(new Admission.Found(List.of()), none);

            eventually()
                    .during(RaftSettings.MAX_ELECTION_TIMEOUT.multipliedBy(2))
                    .until(() -> wiped.leader() == null && lagging.leader() == null);
            assertThat(wiped.epoch())
                    .as("it takes no entries from an earlier leader")
                    .isEqualTo(7);
            assertThat(lagging.epoch())
                    .as("any answer to its call for votes would have told it the term")
                    .isZero();
            assertThat(first.isBlank())
                    .as("after a restart it would start over")
                    .isTrue();
        }
        assertThat(halts).isEmpty();
    }

    private RaftNode node(String id, Map<String, Endpoint> peers, DataFolder folder) {
        folder.claim();
        return new RaftNode(
                new RaftSettings(id, peers, false, Duration.ZERO, null, 1_000, 1 << 20, 1 << 20),
                folder,
                new SimpleMeterRegistry(),
                halts::add);
    }
}
