package io.headgate.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.scripted.ScriptedCoordinator.Manner;
import io.headgate.model.AccountId;
import io.headgate.model.Endpoint;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ReturnTotals;
import io.headgate.protocol.Dialer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The test's own thread stands in for the control thread. */
@Timeout(60)
final class LimiterLinkTest implements LimiterLink.Listener {
    private final ScriptedCoordinator first = new ScriptedCoordinator();
    private final ScriptedCoordinator second = new ScriptedCoordinator();
    private final List<LeaderMessage> received = new ArrayList<>();
    private final AtomicInteger wakes = new AtomicInteger();
    private LimiterLink link;
    private int opened;
    private int closed;
    private long longestPauseNanos;

    @AfterEach
    void closeAll() {
        link.close();
        first.close();
        second.close();
    }

    @Test
    void itPassesAddressesThatRefuseOrAreSilentToReachTheLeader() throws IOException {
        first.manner = Manner.REFUSES;
        second.manner = Manner.REFUSES;
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            dial(new Endpoint("127.0.0.1", silent.getLocalPort()), first.address(), second.address());
            pollUntil(() -> link.dials() > 3);
            second.manner = Manner.LEADS;
            pollUntil(link::isConnected);
            try (Socket abandoned = silent.accept()) {
                abandoned.setSoTimeout(30_000);
                assertThatCode(abandoned.getInputStream()::readAllBytes)
                        .as("the silent connection is closed")
                        .doesNotThrowAnyException();
            }
        }
        assertThat(received).hasSize(1);
        assertThat(opened - closed).isEqualTo(1);
    }

    @Test
    void whileEveryAddressRefusesItPausesButNeverForLong() {
        first.manner = Manner.REFUSES;
        dial(first.address());
        long start = System.nanoTime();
        pollUntil(() -> link.dials() == 8);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(700));
        assertThat(Duration.ofNanos(longestPauseNanos)).isLessThanOrEqualTo(Duration.ofMillis(400));
    }

    @Test
    void reconnectMovesToTheNextAddressAndDropsWhatTheOldStreamStillHolds() {
        dial(first.address(), second.address());
        pollUntil(link::isConnected);
        ScriptedCoordinator old = first.streams.get() > second.streams.get() ? first : second;
        ScriptedCoordinator next = old == first ? second : first;
        int before = wakes.get();
        old.tell(new Event.Stamped(42));
        ScriptedCoordinator.await(() -> wakes.get() > before);

        link.reconnect();
        pollUntil(() -> received.size() == 2);
        assertThat(next.streams).hasPositiveValue();
        assertThat(received)
                .flatMap(message -> ((LeaderMessage.Update) message).events())
                .doesNotContain(new Event.Stamped(42));
    }

    @Test
    void aFloodIsTakenInOrderAFewMessagesAtATimeAndBeforeTheStreamsEnd() {
        dial(first.address());
        pollUntil(link::isConnected);
        for (int i = 0; i < 100; i++) {
            first.tell(new Event.Stamped(i));
        }
        first.hangUp();
        while (closed == 0) {
            int before = received.size();
            link.poll(this);
            assertThat(received.size() - before).isLessThanOrEqualTo(LimiterStream.MAX_INBOX_MESSAGES);
        }
        assertThat(received)
                .map(message -> ((LeaderMessage.Update) message).firstSequence())
                .hasSize(101)
                .isSorted();
    }

    @Test
    void aCoordinatorThatDoesNotReadIsLeftBeforeMuchPilesUp() {
        first.manner = Manner.READS_NOTHING;
        dial(first.address());
        pollUntil(() -> opened == 1);
        List<LeaseReturn> returns =
                Collections.nCopies(1_000, new LeaseReturn(new AccountId("p".repeat(100), 7), 1, 1, ReturnTotals.NONE));
        for (int items = 0; items < 3 * LimiterStream.MAX_UNSENT_ITEMS; items += returns.size()) {
            link.send(new AgentMessage.Report(1, 0, null, returns, List.of(), false));
        }
        link.poll(this);
        assertThat(closed).isEqualTo(1);
    }

    @Override
    public void connected() {
        opened++;
        link.send(new AgentMessage.Hello(1, 0, "eu", "test", 0, 0));
    }

    @Override
    public void receive(LeaderMessage message) {
        received.add(message);
    }

    @Override
    public void disconnected() {
        closed++;
    }

    private void dial(Endpoint... addresses) {
        link = new LimiterLink(List.of(addresses), Dialer.PLAIN, wakes::incrementAndGet);
    }

    private void pollUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
            long dueNanos = link.poll(this);
            if (link.isPausing()) {
                longestPauseNanos = Math.max(longestPauseNanos, dueNanos);
            }
            LockSupport.parkNanos(Math.min(dueNanos, 1_000_000));
        }
    }
}
