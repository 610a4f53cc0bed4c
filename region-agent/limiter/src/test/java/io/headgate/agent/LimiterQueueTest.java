package io.headgate.agent;

import static io.headgate.agent.scripted.Policies.daily;
import static io.headgate.agent.scripted.ScriptedCoordinator.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.scripted.Policies;
import io.headgate.agent.scripted.ScriptedCoordinator;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.Rate;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
final class LimiterQueueTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final ScriptedCoordinator coordinator = new ScriptedCoordinator();
    private Limiter limiter;

    @AfterEach
    void closeAll() {
        limiter.close();
        coordinator.close();
    }

    @Test
    void aLineIsServedAtTheRateOfRefillWithAFewTriesForEachRequest() throws Exception {
        Policy fast = Policy.of("tenant", "tenant", new Rate(200, Duration.ofSeconds(1)), 1).toBuilder()
                .leaseDuration(Duration.ofHours(1))
                .build();
        coordinator.lease(fast, 1);
        start(1_000, 1_000);
        long began = System.nanoTime();
        List<CompletableFuture<Decision>> line =
                Stream.generate(() -> acquire(tenant("a"))).limit(100).toList();
        assertThat(line).allMatch(each -> each.join().allowed());
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(495));
        assertThat(metric("headgate.agent.decisions")).isBetween(100.0, 400.0);
    }

    @Test
    void aSmallRequestDoesNotOvertakeALargeOneAndAnotherKeyWaitsForNeither() throws Exception {
        coordinator.lease(Policies.hourly("tenant", 10), 10);
        start(1_000, 1_000);
        Decision spent = acquire(tenant("a").cost(8)).get();
        CompletableFuture<Decision> large = acquire(tenant("a").cost(9));
        CompletableFuture<Decision> small = acquire(tenant("a"));
        assertThat(acquire(tenant("b"))).isCompletedWithValueMatching(Decision::allowed);
        assertThat(small).isNotDone();

        limiter.settle(spent.id(), 0);
        assertThat(large.get().remaining()).isEqualTo(1);
        assertThat(small.get().remaining()).isZero();
    }

    @Test
    void keysTakeTurnsAtASharedLimitAndOneThatWaitsForItsOwnHoldsUpNobody() throws Exception {
        coordinator.lease(daily("tenant", 2), 2).lease(Policies.atOnce("global", 1), 1);
        start(1_000, 1_000);
        limiter.release(acquire(tenant("dry")).get().id());
        limiter.release(acquire(tenant("dry")).get().id());
        CompletableFuture<Decision> dry = acquire(tenant("dry"));
        CompletableFuture<Decision> running = acquire(tenant("x"));
        assertThat(running).isDone();

        List<CompletableFuture<Decision>> line = Stream.of("a", "b", "a", "c", "b")
                .map(key -> acquire(tenant(key)))
                .toList();
        for (int i = 0; i < line.size(); i++) {
            assertThat(line.subList(i, line.size())).noneMatch(CompletableFuture::isDone);
            limiter.release(running.get().id());
            running = line.get(i);
            assertThat(running.get().allowed()).isTrue();
        }
        assertThat(dry).isNotDone();
    }

    @Test
    void aTimeoutRefusesAndMakesWayWhereverInTheLineItIs() throws Exception {
        coordinator.lease(daily("tenant", 10), 10);
        start(1_000, 1_000);
        acquire(tenant("a").cost(8)).get();
        CompletableFuture<Decision> first = limiter.acquire(tenant("a").cost(9), Duration.ofMillis(300));
        CompletableFuture<Decision> second = limiter.acquire(tenant("a").cost(9), Duration.ofMillis(20));
        CompletableFuture<Decision> third = acquire(tenant("a"));
        assertThat(second.get().reason()).isEqualTo(Reason.RATE_EXCEEDED);
        assertThat(second.get().policyId()).isEqualTo("tenant");
        assertThat(first.get().retryAfterMillis()).isPositive();
        assertThat(third.get().remaining()).isEqualTo(1);
    }

    @Test
    void aFullQueueRefusesAtOnceOnlyThoseWhoWouldWait() throws Exception {
        coordinator.lease(daily("tenant", 1), 1);
        start(3, 2);
        Stream.of("a", "b").forEach(key -> limiter.tryAcquire(tenant(key)));
        CompletableFuture<Decision> oldest = acquire(tenant("a"));
        assertThat(acquire(tenant("a"))).isNotDone();
        assertThat(acquire(tenant("a"))).isCompletedWithValueMatching(decision -> !decision.allowed());
        assertThat(acquire(tenant("b"))).isNotDone();
        assertThat(acquire(tenant("b"))).isCompletedWithValueMatching(decision -> !decision.allowed());
        assertThat(acquire(tenant("c"))).isCompletedWithValueMatching(Decision::allowed);
        assertThat(acquire(tenant("c").cost(2)))
                .isCompletedWithValueMatching(decision -> decision.reason() == Reason.COST_EXCEEDS_BURST);

        oldest.cancel(false);
        assertThat(metric("headgate.agent.queued")).isEqualTo(2);
        assertThat(acquire(tenant("b"))).isNotDone();
    }

    @Test
    void aRequestCancelledWhileItsLeaseIsFetchedGivesTheTokensBack() throws Exception {
        coordinator.lease(daily("tenant", 100), 10);
        start(10, 10);
        CompletableFuture<Decision> cancelled = acquire(tenant("a").cost(50));
        coordinator.awaitDemand();
        cancelled.cancel(false);
        CompletableFuture<Decision> next = acquire(tenant("a").cost(50));
        coordinator.grant("tenant", "a", 40);
        assertThat(next.get().allowed()).isTrue();
    }

    @Test
    void cancelsThatRaceAdmissionsLoseNoSlotAndNoToken() throws Exception {
        coordinator.lease(Policies.hourly("tenant", 1_000), 1_000).lease(Policies.atOnce("global", 1), 1);
        start(10, 10);
        int admitted = 0;
        for (int i = 0; i < 300; i++) {
            Decision running = acquire(tenant("a")).get();
            CompletableFuture<Decision> racing = acquire(tenant("a"));
            limiter.release(running.id());
            admitted++;
            if (!racing.cancel(false)) {
                limiter.release(racing.get().id());
                admitted++;
            }
        }
        assertThat(acquire(tenant("a").cost(1)).get().allowed()).isTrue();
        assertThat(limiter.explain(limiter.tryAcquireAsync(tenant("a").cost(0))
                                .get()
                                .id())
                        .policies())
                .extracting(Explanation.Finding::tokens)
                .containsExactlyInAnyOrder(0L, 999L - admitted);
    }

    @Test
    void aRequestIsDecidedOnceWhereEachRefusalWouldBeCharged() {
        coordinator.lease(daily("tenant", 1).toBuilder().chargesRefused(true).build(), 1);
        start(10, 10);
        limiter.tryAcquire(tenant("a"));
        assertThat(acquire(tenant("a"))).isCompletedWithValueMatching(decision -> !decision.allowed());
    }

    @Test
    void closingRefusesEveryRequestThatWaitsAndAnyThatFollows() throws Exception {
        coordinator.lease(daily("tenant", 1), 1).lease(daily("user", 100), 10);
        start(10, 10);
        limiter.tryAcquire(tenant("a"));
        List<CompletableFuture<Decision>> waiting = List.of(
                acquire(tenant("a")),
                acquire(tenant("a")),
                acquire(new Request().user("u").cost(50)));
        limiter.close();
        assertThat(waiting).allMatch(each -> each.join().reason() == Reason.NO_LEASE);
        assertThat(acquire(tenant("b"))).isCompletedWithValueMatching(decision -> !decision.allowed());
    }

    private void start(int maxQueued, int maxQueuedPerKey) {
        limiter = Limiter.builder()
                .region("eu")
                .coordinators(List.of(coordinator.address()))
                .maxQueued(maxQueued, maxQueuedPerKey)
                .meterRegistry(registry)
                .build();
        await(limiter::isReady);
    }

    private CompletableFuture<Decision> acquire(Request request) {
        return limiter.acquire(request, LONG);
    }

    private static Request tenant(String id) {
        return new Request().tenant(id);
    }

    private double metric(String name) {
        return registry.get(name).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }
}
