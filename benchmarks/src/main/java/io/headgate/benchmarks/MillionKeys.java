package io.headgate.benchmarks;

import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.local.SynchronizationStrategy;
import io.headgate.agent.Limiter;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One decision for a key drawn evenly from a million. A run fails unless it measured what it was meant to. */
@Fork(
        value = 2,
        jvmArgs = {"-Xms2g", "-Xmx2g"})
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 2)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and runs the set-up.
public class MillionKeys {
    @Benchmark
    public void headgate(Headgate headgate, Caller caller) {
        requireAdmitted(headgate.limiter.tryAcquire(caller.request.tenant(Keys.any())));
    }

    @Benchmark
    public void bucket4j(Bucket4j bucket4j) {
        requireAdmitted(bucket4j.bucket(Keys.any()).tryConsume(1));
    }

    /** One thread's reusable request. */
    @State(Scope.Thread)
    public static class Caller {
        final Request request = new Request();
    }

    /** One of three holders, with live leases and its metrics on. */
    @State(Scope.Benchmark)
    public static class Headgate {
        @Param
        public Workload workload;

        private LiveCluster cluster;
        private Limiter limiter;
        private Keys keys;

        @Setup(Level.Trial)
        public void start() throws IOException, InterruptedException {
            keys = new Keys(workload, LiveCluster.REGIONS.size());
            cluster = new LiveCluster(workload.policy());
            limiter = cluster.holders.get(0);
        }

        @Setup(Level.Iteration)
        public void drawDown() {
            Request request = new Request();
            keys.drawDown((key, cost) ->
                    requireAdmitted(limiter.tryAcquire(request.tenant(key).cost(cost))));
        }

        @TearDown(Level.Iteration)
        public void check() {
            require(cluster.accounts() == 0, "a key outgrew its slice and got an account");
            require(cluster.standingLeases() == LiveCluster.REGIONS.size(), "a holder lost its lease");
            require(cluster.decisions(Reason.NO_POLICY) == cluster.decisionsBeforeThePolicy, "no policy applied");
            if (workload == Workload.SLOW_REFILL) {
                require(cluster.counter("headgate.agent.evictions") == 0, "keys were evicted");
                require(cluster.gauge("headgate.agent.tracked.keys") >= Keys.COUNT, "not every key was tracked");
            }
        }

        @TearDown(Level.Trial)
        public void stop() throws IOException {
            cluster.close();
        }
    }

    /**
     * Bucket4j at its best: a map that is sized and filled beforehand and never evicts, keys whose hash is cached, a
     * millisecond clock, and each of its two thread-safe kinds of bucket.
     */
    @State(Scope.Benchmark)
    public static class Bucket4j {
        @Param
        public Workload workload;

        @Param({"LOCK_FREE", "SYNCHRONIZED"})
        public SynchronizationStrategy strategy;

        private final ConcurrentHashMap<String, Bucket> buckets = new ConcurrentHashMap<>(Keys.COUNT);
        private Bandwidth limit;
        private Keys keys;

        @Setup(Level.Trial)
        public void start() {
            keys = new Keys(workload, 1);
            limit = Bandwidth.builder()
                    .capacity(workload.burstTokens)
                    .refillGreedy(workload.tokensPerSecond, Duration.ofSeconds(1))
                    .build();
        }

        @Setup(Level.Iteration)
        public void drawDown() {
            keys.drawDown((key, cost) -> requireAdmitted(bucket(key).tryConsume(cost)));
        }

        Bucket bucket(String key) {
            Bucket bucket = buckets.get(key);
            return bucket != null ? bucket : buckets.computeIfAbsent(key, absent -> newBucket());
        }

        private Bucket newBucket() {
            return Bucket.builder()
                    .addLimit(limit)
                    .withMillisecondPrecision()
                    .withSynchronizationStrategy(strategy)
                    .build();
        }
    }

    private static void requireAdmitted(boolean admitted) {
        require(admitted, "a request was refused");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("not the intended work: " + otherwise);
        }
    }
}
