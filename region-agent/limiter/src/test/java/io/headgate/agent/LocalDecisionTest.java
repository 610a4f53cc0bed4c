package io.headgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.headgate.model.AccountId;
import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaderMessage;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The decision path on real threads, with the whole of each limit leased by hand and a clock that stands still. */
class LocalDecisionTest {
    private static final Rate SLOW = new Rate(1, Duration.ofDays(1));

    @Test
    void racingThreadsAdmitExactlyTheBurstAndChargeAllOrNone() {
        Agent agent = holding(Policy.of("tenants", "tenant", SLOW, 30_000), Policy.of("users", "user", SLOW, 1_000));
        LongAdder admitted = new LongAdder();

        Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            Request request = new Request().tenant("t");
                            for (int i = 0; i < 100_000; i++) {
                                admitted.add(agent.tryAcquire(request.user("u" + i % 20), null) ? 1 : 0);
                            }
                        },
                        task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);

        Decision tenant = new Decision();
        agent.tryAcquire(new Request().tenant("t").cost(0), tenant);
        assertThat(admitted.sum()).isEqualTo(20_000);
        assertThat(tenant.remaining()).isEqualTo(10_000);
    }

    @Test
    void noRequestEscapesItsLimitsOrIsRefusedWhileAnOverrideIsDeleted() {
        Policy override = Policy.of("o", "tenant", SLOW, 20).toBuilder()
                .replaces(List.of("p"))
                .build();
        Agent agent = holding(Stream.concat(
                        Stream.of(Policy.of("p", "tenant", SLOW, 10), override),
                        IntStream.range(0, 5_000)
                                .mapToObj(i -> Policy.of("x" + i, "user", SLOW, 1).toBuilder()
                                        .key(List.of("u" + i))
                                        .build()))
                .toArray(Policy[]::new));
        Set<Reason> reasons = ConcurrentHashMap.newKeySet();
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<Void> asking = CompletableFuture.runAsync(
                () -> {
                    Decision decision = new Decision();
                    for (Request request = new Request().tenant("t").cost(100);
                            !"p".equals(decision.policyId());
                            started.countDown()) {
                        agent.tryAcquire(request, decision);
                        reasons.add(decision.reason());
                    }
                },
                task -> new Thread(task).start());
        Uninterruptibles.awaitUninterruptibly(started);
        agent.receive(new LeaderMessage.Update(
                1,
                1,
                0,
                1,
                2 * 5_002 + 3,
                List.of(new Event.PolicyDeleted("o", 2), new Event.PolicyPurged("o")),
                List.of(),
                List.of(),
                0,
                true));
        agent.step();
        asking.join();

        assertThat(reasons).containsExactly(Reason.COST_EXCEEDS_BURST);
    }

    @Test
    void historyExplainsEachPolicyAndKeepsRefusalsThroughAFloodOfAdmissions() {
        Policy shadow = Policy.of("shadow", "user", SLOW, 1).toBuilder()
                .action(Action.SHADOW)
                .build();
        Agent agent = holding(
                Policy.of("old", "user", SLOW, 9),
                Policy.of("users", "user", SLOW, 1).toBuilder()
                        .replaces(List.of("old"))
                        .build(),
                Policy.of("tenants", "tenant", SLOW, 1_000_000),
                shadow);
        Decision first = new Decision();
        Decision refusal = new Decision();
        agent.tryAcquire(new Request().tenant("t").user("ann"), first);
        agent.tryAcquire(new Request().tenant("t").user("ann"), refusal);
        assertThat(agent.explain(first.id()).policies())
                .filteredOn(finding -> finding.verdict() == Explanation.Verdict.CHARGED)
                .hasSize(3);
        IntStream.range(0, 100_000).forEach(i -> agent.tryAcquire(new Request().tenant("t"), new Decision()));

        assertThat(agent.explain(first.id())).isNull();
        assertThat(agent.explain(refusal.id() + 8)).as("the line of a policy").isNull();
        Explanation why = agent.explain(refusal.id());
        assertThat(why)
                .returns(Reason.RATE_EXCEEDED, Explanation::reason)
                .returns(refusal.retryAfterMillis(), Explanation::retryAfterMillis)
                .asString()
                .doesNotContain("ann");
        assertThat(why.policies())
                .map(finding -> finding.policyId() + " " + finding.verdict() + " " + finding.tokens())
                .containsExactlyInAnyOrder(
                        "users RATE_EXCEEDED 0",
                        "tenants HAD_ROOM 999999",
                        "old REPLACED -1",
                        "shadow RATE_EXCEEDED 0");
    }

    @Test
    void admittingAndRefusingAllocateNothing() {
        Agent agent = holding(Policy.of("tenants", "tenant", SLOW, 50), Policy.of("all", "global", SLOW, 1_000_000));
        String[] tenants = IntStream.range(0, 1_000).mapToObj(i -> "t" + i).toArray(String[]::new);
        Request request = new Request();
        Decision decision = new Decision();
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        agent.tryAcquire(new Request().tenant("warm").cost(50), decision);
        agent.tryAcquire(new Request().tenant("warm"), decision);
        Stream.of(tenants).forEach(tenant -> agent.tryAcquire(request.tenant(tenant), decision));

        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 200_000; i++) {
            agent.tryAcquire(request.tenant(tenants[i % tenants.length]), decision);
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
                .as("bytes for 200,000 decisions")
                .isLessThan(20_000);
        assertThat(agent.decisions(Reason.OK)).isEqualTo(50_001);
    }

    private static Agent holding(Policy... policies) {
        Agent agent = new Agent(
                new Agent.Settings("us", "", 10_000, 10, Duration.ofDays(1), Agent.Settings.DEFAULT_HISTORY_LINES),
                new StillHost());
        List<Event> events = new ArrayList<>(List.of(new Event.Welcomed(new KeyDigest(1, 2))));
        for (Policy policy : policies) {

            events.add(new Event.PoliciesSet(List.of(new PolicyVersion(policy, 1))));
            events.add(new Event.Granted(
                    AccountId.template(policy.id()),
                    events.size(),
                    policy.limit().full()));
        }
        events.add(new Event.Renewed(0, 0));
        agent.receive(new LeaderMessage.Update(1, 1, 0, 1, 1, events, List.of(), List.of(), 0, true));
        agent.step();
        return agent;
    }

    private static final class StillHost implements Agent.Host {
        @Override
        public long nanos() {
            return 0;
        }

        @Override
        public long wallMillis() {
            return 0;
        }

        @Override
        public long newNonce() {
            return 0;
        }

        @Override
        public void wake() {}

        @Override
        public void send(AgentMessage message) {}

        @Override
        public void reconnect() {}
    }
}
