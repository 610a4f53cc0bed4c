package io.headgate.benchmarks;

import io.headgate.agent.Decision;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.coordinator.Coordinator;
import io.headgate.coordinator.CoordinatorConfig;
import io.headgate.model.Endpoint;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.protocol.AdminClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.ratis.util.FileUtils;

/** A real one-node coordinator and three holders of one policy, all with their defaults, in this process. */
final class LiveCluster implements AutoCloseable {
    static final List<String> REGIONS = List.of("us", "eu", "ap");

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    final MeterRegistry meters = new SimpleMeterRegistry();
    final List<Limiter> holders = new ArrayList<>();
    final Coordinator coordinator;
    final AdminClient admin;
    final long decisionsBeforeThePolicy;
    private final Path dataDir;

    LiveCluster(Policy policy) throws IOException, InterruptedException {
        dataDir = Files.createTempDirectory("headgate-benchmark");
        coordinator =
                Coordinator.start(new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, dataDir));
        admin = new AdminClient(List.of(coordinator.listenAddress()), PATIENCE);
        for (String region : REGIONS) {
            holders.add(Limiter.builder()
                    .region(region)
                    .coordinators(List.of(coordinator.listenAddress()))
                    .meterRegistry(meters)
                    .build());
        }
        await("the holders to join", () -> holders.stream().allMatch(Limiter::isReady));
        admin.applyPolicies(List.of(new PolicyVersion(policy, 0)));
        await("the standing leases", () -> standingLeases() == REGIONS.size());
        await("the first holder's lease", () -> hasLease(holders.get(0)));
        decisionsBeforeThePolicy = decisions(Reason.NO_POLICY);
    }

    /** The first holder's value of a gauge. */
    long gauge(String name) {
        return (long) meters.get(name).tag("region", REGIONS.get(0)).gauge().value();
    }

    long counter(String name, String... tags) {
        return (long) meters.get(name)
                .tag("region", REGIONS.get(0))
                .tags(tags)
                .functionCounter()
                .count();
    }

    long decisions(Reason reason) {
        return counter("headgate.agent.decisions", "reason", reason.wireName());
    }

    int standingLeases() {
        return admin.showLedger(null, List.of(), 1).accounts().get(0).leases().size();
    }

    /** The keys with an account of their own. */
    long accounts() {
        return admin.showLedger(null, List.of(), 1).totalAccounts() - 1;
    }

    @Override
    public void close() throws IOException {
        holders.forEach(Limiter::close);
        admin.close();
        coordinator.close();
        FileUtils.deleteFully(dataDir);
    }

    // At cost zero, so that asking opens no account.
    private static boolean hasLease(Limiter holder) {
        Decision decision = new Decision();
        holder.tryAcquire(new Request().tenant("probe").cost(0), decision);
        return decision.reason() == Reason.OK && decision.remaining() > 0;
    }

    private static void await(String what, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("gave up waiting for " + what);
            }
            Thread.sleep(10);
        }
    }
}
