package io.headgate.chaos.workload;

import io.headgate.chaos.cluster.Cluster;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Keeps tenants and operators busy, in an open loop, until it is closed. */
public final class Workload implements AutoCloseable {
    static final int TICKS_PER_SECOND = 12;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Tenants tenants;
    private final Operators operators;
    private final Future<?> schedule;
    private long ticks;

    public Workload(Cluster cluster, Client client, long seed) {
        tenants = new Tenants(client, new Random(seed));
        operators = new Operators(cluster);
        schedule = timer.scheduleAtFixedRate(
                this::tick, 0, TimeUnit.SECONDS.toNanos(1) / TICKS_PER_SECOND, TimeUnit.NANOSECONDS);
    }

    public Operators operators() {
        return operators;
    }

    @Override
    public void close() throws InterruptedException, ExecutionException {
        boolean wasRunning = schedule.cancel(false);
        timer.shutdown();
        if (!wasRunning) {
            // Throws what ended it.
            schedule.get();
        }
        timer.awaitTermination(1, TimeUnit.MINUTES);
        tenants.awaitAnswers();
    }

    private void tick() {
        tenants.tick(ticks);
        operators.tick(ticks++);
    }
}
