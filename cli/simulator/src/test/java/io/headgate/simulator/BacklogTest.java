package io.headgate.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.agent.Reason;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.cluster.SimulatedAgent;
import io.headgate.simulator.cluster.SimulatedCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A holder whose stream takes longer than a lease to deliver one bulk change. */
class BacklogTest {
    private static final Policy POLICY = Rig.perSecond(10, 600);
    private static final List<String> PLANS =
            IntStream.range(0, 2_000).mapToObj(i -> "x".repeat(500) + i).toList();

    private final Rig rig = new Rig(new SimulatedCluster(1, Duration.ofMillis(1_500), SimulatedCluster.USUAL_COMMIT));

    @Test
    void otherLeasesAreRenewedMeanwhile() {
        SimulatedAgent us = behindWith();
        long start = rig.now();
        rig.runUntil(() -> {
            assertThat(rig.peek(us, "k").reason()).isEqualTo(Reason.OK);
            return us.agent().policies() == 31;
        });

        assertThat(rig.now() - start).isGreaterThan(POLICY.leaseDuration().toNanos());
    }

    @Test
    void renewalOvertakesNeitherALoweringNorAShorterLease() {
        for (Policy next : List.of(Rig.perSecond(10, 60), Rig.withLease(POLICY, Duration.ofSeconds(5)))) {
            BacklogTest fresh = new BacklogTest();
            SimulatedAgent us = fresh.behindWith(next);
            fresh.rig.run(10);

            assertThat(fresh.rig.peek(us, "k").reason()).isEqualTo(Reason.NO_LEASE);
        }
    }

    @Test
    void renewalDoesNotOvertakeAnExpiry() {
        SimulatedAgent us = behindWith();
        us.partition();
        rig.runUntil(() -> rig.template().leases().isEmpty());
        us.heal();

        rig.runUntil(() -> {
            assertThat(rig.peek(us, "k").reason() == Reason.NO_LEASE
                            || us.agent().policies() == 31)
                    .isTrue();
            return us.agent().policies() == 31;
        });
    }

    private SimulatedAgent behindWith(Policy... last) {
        rig.apply(POLICY);
        SimulatedAgent us = rig.join("us");
        rig.apply(Stream.concat(
                        IntStream.range(0, 30)
                                .mapToObj(i -> Policy.of("big" + i, "plan", Action.EXEMPT).toBuilder()
                                        .match(Map.of("plan", PLANS))
                                        .build()),
                        Stream.of(last))
                .toArray(Policy[]::new));
        return us;
    }
}
