package io.headgate.coordinator.raft;

import static io.headgate.coordinator.Fixtures.ANY_PORT;
import static io.headgate.coordinator.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.model.Endpoint;
import io.headgate.protocol.StoredFormat;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RaftNodeTest {
    private final List<String> halts = new CopyOnWriteArrayList<>();
    private DataFolder folder;
    private RaftNode node;

    @BeforeEach
    void start(@TempDir Path path) {
        folder = DataFolder.inspect(path, "c1");
        folder.claim();
        node = new RaftNode(settings(ANY_PORT), folder, new SimpleMeterRegistry(), halts::add);
        node.start(GrpcServices.Customizer.getDefaultInstance(), () -> {});
        eventually().until(node::isReady);
    }

    @AfterEach
    void stop() {
        node.close();
        folder.close();
    }

    @Test
    void anEntryOfANewerFormatHaltsTheNode() {
        assertThat(haltAfter(StoredFormat.VERSION + 1, 8, 1))
                .matches(".*log entry \\d+ has format 2, and this release reads up to format 1.*");
    }

    @Test
    void anEntryThatDoesNotDecodeHaltsTheNode() {
        assertThat(haltAfter(StoredFormat.VERSION, -1, -1))
                .matches(".*log entry \\d+ is damaged \\(malformed log entry.*");
    }

    @Test
    void aRatisClientCanNeitherWriteToTheLogNorRemoveIt() throws IOException {
        try (RaftClient client = RaftClient.newBuilder()
                .setRaftGroup(RaftGroup.valueOf(
                        RaftSettings.GROUP,
                        RaftSettings.raftPeers(
                                Map.of("c1", node.members().get(0).address()))))
                .setProperties(new RaftProperties())
                .setRetryPolicy(RetryPolicies.noRetry())
                .build()) {
            assertThatThrownBy(() -> client.io().send(Message.valueOf("not an entry")))
                    .hasStackTraceContaining("serves only other coordinators");
            assertThatThrownBy(() -> client.getGroupManagementApi(RaftPeerId.valueOf("c1"))
                            .remove(RaftSettings.GROUP, true, false))
                    .hasStackTraceContaining("serves only other coordinators");
        }
        assertThat(node.isHealthy()).isTrue();
        assertThat(halts).isEmpty();
    }

    private String haltAfter(int format, int first, int second) {
        CompletableFuture<?> reply = node.submit(
                Long.MAX_VALUE, ByteString.copyFrom(new byte[] {(byte) format, (byte) first, (byte) second}));
        eventually().until(() -> !halts.isEmpty() && reply.isDone());
        assertThat(node.isHealthy()).isFalse();
        return halts.get(0);
    }

    private static RaftSettings settings(Endpoint address) {
        return new RaftSettings("c1", Map.of("c1", address), false, Duration.ZERO, null, 1_000, 1 << 20, 1 << 20);
    }
}
