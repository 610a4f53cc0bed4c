package io.headgate.agent;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.agent.scripted.ScriptedCoordinator.Manner;
import io.headgate.model.stream.AgentMessage;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
final class LimiterTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ScriptedCoordinator coordinator = new ScriptedCoordinator().lease(daily("tenant", 100), 10);
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final Limiter.Builder options = Limiter.builder()
            .region("eu")
            .coordinators(List.of(coordinator.address()))
            .meterRegistry(meters);
    private volatile boolean clockIsBroken;
    private Limiter limiter;

    @AfterEach
    void closeAll() {
        if (limiter != null) {
            limiter.close();
        }
        coordinator.close();
    }

    @Test
    void nothingIsAllowedUntilACoordinatorAnswers() throws Exception {
        coordinator.manner = Manner.REFUSES;
        limiter = options.build();
        assertThat(limiter.awaitReady(Duration.ofMillis(50))).isFalse();
        assertThat(limiter.tryAcquireAsync(costing(1)).get().reason()).isEqualTo(Reason.NOT_READY);
        assertThat(limiter.isHealthy()).isTrue();

        coordinator.manner = Manner.LEADS;
        assertThat(limiter.awaitReady(Duration.ofSeconds(Long.MAX_VALUE))).isTrue();
        assertThat(limiter.tryAcquire(costing(1))).isTrue();
    }

    @Test
    void theNonBlockingCallRefusesWhileALeaseIsFetchedAndAdmitsOnceItHasCome() throws Exception {
        start();
        Decision decision = new Decision();
        assertThat(limiter.tryAcquire(costing(50), decision)).isFalse();
        assertThat(decision.reason()).isEqualTo(Reason.NO_LEASE);
        coordinator.awaitDemand();
        coordinator.grant("tenant", "acme", 40);
        await(() -> limiter.tryAcquire(costing(50)));
    }

    @Test
    void aWaitEndsAtTheCallersDeadline() throws Exception {
        start();
        Decision decision =
                limiter.tryAcquireAsync(costing(50), Duration.ofMillis(20)).get();
        assertThat(decision.reason()).isEqualTo(Reason.NO_LEASE);
        assertThat(decision.waited()).isTrue();
        assertThat(limiter.tryAcquireAsync(costing(50), Duration.ofSeconds(-1))).isDone();
    }

    @Test
    void aCallbackThatBlocksStopsNoHeartbeat() throws Exception {
        start();
        CompletableFuture<Decision> entered = new CompletableFuture<>();
        CompletableFuture<Void> release = new CompletableFuture<>();
        CompletableFuture<Void> callback = limiter.tryAcquireAsync(costing(50)).thenAccept(decision -> {
            entered.complete(decision);
            release.join();
        });
        coordinator.grant("tenant", "acme", 40);
        assertThat(entered.get().allowed()).isTrue();

        long before = heartbeats();
        await(() -> heartbeats() >= before + 2);
        release.complete(null);
        callback.get();
    }

    @Test
    void aLeaseOutlivesItsStream() throws Exception {
        start();
        assertThat(limiter.tryAcquire(costing(4))).isTrue();
        coordinator.manner = Manner.REFUSES;
        coordinator.hangUp();
        await(() -> gauge("connected") == 0);
        assertThat(limiter.tryAcquire(costing(4))).isTrue();

        coordinator.manner = Manner.LEADS;
        await(() -> gauge("connected") == 1);
        assertThat(limiter.tryAcquire(costing(4))).isFalse();
    }

    @Test
    void closeRefusesWaitersAndHasReturnedTheLeasesWhenItReturnsEvenIfInterrupted() throws Exception {
        start();
        CompletableFuture<Decision> waiting = limiter.tryAcquireAsync(costing(50));
        Thread.currentThread().interrupt();
        limiter.close();
        assertThat(Thread.interrupted()).isTrue();

        assertThat(coordinator.reports).last().matches(AgentMessage.Report::leaving);
        assertThat(coordinator.reports).flatMap(AgentMessage.Report::returns).isNotEmpty();
        assertThat(waiting.get().allowed()).isFalse();
        assertThat(limiter.tryAcquireAsync(costing(1)).get().allowed()).isFalse();
        assertThat(limiter.awaitReady(PATIENCE)).isFalse();
        assertThat(meters.getMeters()).isEmpty();
    }

    @Test
    void aControlThreadThatDiesShowsInHealthAndLeavesNobodyWaiting() throws Exception {
        options.wallClock(() -> {
            if (clockIsBroken) {
                throw new IllegalStateException("broken clock");
            }
            return System.currentTimeMillis();
        });
        start();
        CompletableFuture<Decision> waiting = limiter.tryAcquireAsync(costing(50));
        clockIsBroken = true;

        assertThatThrownBy(waiting::get).hasRootCauseMessage("the limiter has stopped");
        assertThat(limiter.isHealthy()).isFalse();
        assertThat(limiter.isReady()).isFalse();
        assertThat(gauge("healthy")).isZero();
        assertThat(limiter.tryAcquireAsync(costing(50))).isCompleted();
    }

    @Test
    void aLocalDecisionAllocatesNothing() throws Exception {
        coordinator.lease(daily("user", 1_000_000), 1_000_000);
        start();
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Request request = new Request().user("u");
        Decision decision = new Decision();
        assertThat(limiter.tryAcquireOrWait(request, decision)).isNull();
        int rounds = 100_000;
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < rounds; i++) {
            limiter.tryAcquire(request.user("u"));
            var unused = limiter.tryAcquireOrWait(request, decision);
        }
        // Linking the code costs a little, once.
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(rounds);
        assertThat(decisions("ok")).isEqualTo(2 * rounds + 1);
    }

    @Test
    void metricsCountDecisionsByReason() throws Exception {
        start();
        limiter.tryAcquire(costing(1));
        limiter.tryAcquire(costing(1));
        limiter.tryAcquire(costing(101));
        assertThat(decisions("ok")).isEqualTo(2);
        assertThat(decisions("cost_exceeds_burst")).isEqualTo(1);
        assertThat(gauge("tracked.keys")).isEqualTo(1);
        assertThat(gauge("policies")).isEqualTo(1);
    }

    @Test
    void theBuilderNamesWhatIsMissingOrWrong() {
        assertRefused(() -> Limiter.builder().coordinators("127.0.0.1:1").build(), "needs a region");
        assertRefused(() -> Limiter.builder().region("eu").build(), "needs coordinators");
        assertRefused(() -> options.coordinators("127.0.0.1"), "HOST:PORT");
        assertRefused(() -> options.coordinators("127.0.0.1:0"), "needs a port");
        assertRefused(() -> options.coordinators("a_b:1"), "invalid host name");
        assertRefused(() -> options.maxTrackedKeys(0).build(), "tracked keys");
        assertRefused(() -> options.maxTrackedKeys(1).region("e u").build(), "a region has");
        assertThat(coordinator.streams).hasValue(0);
    }

    private static void assertRefused(Runnable attempt, String message) {
        assertThatIllegalArgumentException().isThrownBy(attempt::run).withMessageContaining(message);
    }

    private void start() throws InterruptedException {
        limiter = options.build();
        assertThat(limiter.awaitReady(PATIENCE)).isTrue();
    }

    private static Request costing(long tokens) {
        return new Request().tenant("acme").cost(tokens);
    }

    private long heartbeats() {
        return coordinator.reports.stream()
                .filter(report -> report.heartbeat() != null)
                .count();
    }

    private double gauge(String name) {
        return meters.get("headgate.agent." + name).tag("region", "eu").gauge().value();
    }

    private double decisions(String reason) {
        return meters.get("headgate.agent.decisions")
                .tag("reason", reason)
                .functionCounter()
                .count();
    }
}
