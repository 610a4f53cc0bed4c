package io.headgate.chaos.workload;

import io.headgate.chaos.history.Ask;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * One request, repeated on a fixed schedule and dealt in turn to the busy regions. The loop is open: slow answers do
 * not lower the demand. One timer thread sends; any thread may move the traffic.
 */
public final class SteadyTraffic implements AutoCloseable {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Client client;
    private final Future<?> schedule;
    private volatile List<String> busy;
    private int sent;

    public SteadyTraffic(Client client, Ask ask, long requestsPerSecond, String firstRegion) {
        this.client = client;
        busy = List.of(firstRegion);
        long gapNanos = TimeUnit.SECONDS.toNanos(1) / requestsPerSecond;
        schedule = timer.scheduleAtFixedRate(() -> sendNext(ask), 0, gapNanos, TimeUnit.NANOSECONDS);
    }

    /** Returns the time of the move. */
    public long moveTo(String... regions) {
        busy = List.of(regions);
        return System.nanoTime();
    }

    /** Stops sending, and waits for the last answers. */
    @Override
    public void close() throws InterruptedException {
        schedule.cancel(false);
        timer.shutdown();
        timer.awaitTermination(1, TimeUnit.MINUTES);
        client.awaitAnswers();
    }

    private void sendNext(Ask ask) {
        List<String> regions = busy;
        client.send(regions.get(sent++ % regions.size()), ask);
    }
}
