package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.PATIENCE;
import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.alone;
import static io.headgate.coordinator.Fixtures.bulky;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.metric;
import static io.headgate.coordinator.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.headgate.coordinator.rpc.CallCaps;
import io.headgate.model.stream.AgentMessage;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.LeaseService;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallCapsTest {
    private final List<String> halts = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void nothingHalted() {
        assertThat(halts).isEmpty();
    }

    @Test
    void aStreamPastTheCapIsRefusedUntilOneEnds() {
        try (Coordinator node = start(new CallCaps(8, 1, 8, 1 << 20, PATIENCE));
                AdminClient admin = admin(node)) {
            try (TestAgent first = TestAgent.join(node, 1);
                    TestAgent second = TestAgent.dial(node)) {
                assertThat(second.awaitEnd().getDescription())
                        .isEqualTo("this coordinator takes at most 1 agent streams");
                assertThat(admin.clusterStatus().agents())
                        .as("operators are still served")
                        .hasSize(1);
                first.heartbeat(2);
            }
            TestAgent.join(node, 3).close();
            eventually().until(() -> metric(node, "headgate_coordinator_streams") == 0);
        }
    }

    @Test
    void aConnectionPastTheCapIsClosedUntilOneEnds() throws IOException {
        try (Coordinator node = start(new CallCaps(1, 8, 8, 1 << 20, PATIENCE))) {
            try (TestAgent first = TestAgent.join(node, 1);
                    Socket second = connect(node)) {
                assertThat(second.getInputStream().read()).isEqualTo(-1);
                first.heartbeat(2);
            }
            TestAgent.join(node, 3).close();
        }
    }

    @Test
    void aConnectionThatNeverShakesHandsIsClosed() throws IOException {
        try (Coordinator node = start(new CallCaps(8, 8, 8, 1 << 20, Duration.ofMillis(50)));
                Socket silent = connect(node)) {
            silent.getInputStream().readAllBytes();
            assertThat(silent.getInputStream().read()).isEqualTo(-1);
        }
    }

    private static Socket connect(Coordinator node) throws IOException {
        Socket socket =
                new Socket(node.listenAddress().host(), node.listenAddress().port());
        socket.setSoTimeout((int) PATIENCE.toMillis());
        return socket;
    }

    @Test
    void anAdminCallPastTheCapIsRefused() {
        try (Coordinator node = start(new CallCaps(8, 1, 0, 1 << 20, PATIENCE));
                AdminClient admin = new AdminClient(List.of(node.listenAddress()), Duration.ofMillis(200))) {
            eventually()
                    .untilAsserted(() ->
                            assertThatThrownBy(admin::listPolicies).hasMessageContaining("at most 0 admin calls"));
        }
    }

    @Test
    void aStreamThatSaysNoHelloIsClosed() {
        try (Coordinator node = start(new CallCaps(8, 8, 8, 1 << 20, Duration.ofMillis(50)));
                TestAgent silent = TestAgent.dial(node);
                TestAgent confused =
                        TestAgent.dial(node).send(new AgentMessage.Report(1, 0, null, List.of(), List.of(), false))) {
            assertThat(confused.awaitEnd().getDescription()).isEqualTo("the agent sent no hello");
            assertThat(silent.awaitEnd().getDescription()).isEqualTo("the agent sent no hello");
        }
    }

    @Test
    void anAgentThatStopsReadingIsLetGo() {
        try (Coordinator node = start(new CallCaps(8, 8, 8, 100_000, PATIENCE));
                AdminClient admin = admin(node);
                TestAgent deaf = TestAgent.dialWithoutReading(node).send(TestAgent.hello(1))) {
            eventually().until(() -> !admin.clusterStatus().agents().isEmpty());
            for (int i = 1; i <= 8; i++) {
                admin.applyPolicies(bulky(90, i));
            }

            assertThat(deaf.read().awaitEnd().getDescription()).isEqualTo("the agent is not reading its stream");
        }
    }

    @Test
    void aMalformedOrOversizedMessageEndsOnlyItsOwnStream() {
        try (Coordinator node = start(CallCaps.DEFAULT);
                TestAgent good = TestAgent.join(node, 1);
                TestAgent garbled = TestAgent.dial(node).send(new byte[] {-1, 7});
                TestAgent huge = TestAgent.dial(node).send(new byte[LeaseService.MAX_REQUEST_BYTES + 1])) {
            assertThat(garbled.awaitEnd().getDescription()).startsWith("malformed agent message");
            assertThat(huge.awaitEnd().getCode()).isIn(Status.Code.RESOURCE_EXHAUSTED, Status.Code.CANCELLED);
            good.heartbeat(2);
        }
    }

    private Coordinator start(CallCaps caps) {
        Coordinator node = Coordinator.start(alone(folder), with(caps, halts::add));
        eventually().until(node::isReady);
        return node;
    }
}
