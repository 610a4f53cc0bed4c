package io.headgate.chaos.workload;

import static io.headgate.chaos.cluster.Cluster.REGIONS;

import io.headgate.chaos.history.Ask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;

/** Greedy clients of {@link Plans}, who go on asking whatever the answers are. One timer thread calls it. */
final class Tenants {
    /** A paused agent is sent this many requests, enough to drain every key on waking, and then no more. */
    private static final int MAX_UNANSWERED_IN_A_REGION = 200;

    private static final int KEYS = 2;
    private static final int LIVE_SLOW_KEYS = 6;
    private static final int TICKS_PER_SLOW_KEY = 4 * Workload.TICKS_PER_SECOND;

    private final Client client;
    private final Random random;
    private final Map<String, Semaphore> room = new HashMap<>();
    private final int[] busyRegions = new int[KEYS];
    private final long[] nextMove = new long[KEYS];
    private final long[] nextPulse = new long[KEYS];

    Tenants(Client client, Random random) {
        this.client = client;
        this.random = random;
        REGIONS.forEach(region -> room.put(region, new Semaphore(MAX_UNANSWERED_IN_A_REGION)));
    }

    void tick(long tick) {
        for (String region : REGIONS) {
            send(region, Plans.SATURATED.ask("k0", 1));
            send(region, Plans.EDITED.ask("k0", 1));
        }
        for (int key = 0; key < KEYS; key++) {
            move(key, tick);
            pulse(key, tick);
        }
        long oldest = tick / TICKS_PER_SLOW_KEY;
        send(anyRegion(), Plans.SLOW.ask("k" + (oldest + random.nextInt(LIVE_SLOW_KEYS)), 1 + random.nextInt(2)));
        long quotaKey = random.nextLong(random.nextInt(4) == 0 ? 0 : oldest, oldest + 2 * LIVE_SLOW_KEYS);
        send(anyRegion(), Plans.QUOTA.ask("k" + quotaKey, 1));
        send(anyRegion(), Plans.SLIDING.ask("k0", 1));
    }

    void awaitAnswers() {
        room.values().forEach(each -> each.acquireUninterruptibly(MAX_UNANSWERED_IN_A_REGION));
    }

    private void move(int key, long tick) {
        if (tick >= nextMove[key]) {
            // One region alone collects the whole limit, which makes its lease the one to spend twice.
            busyRegions[key] =
                    random.nextBoolean() ? 1 << random.nextInt(REGIONS.size()) : random.nextInt(1, 1 << REGIONS.size());
            nextMove[key] = tick + ticksIn(1, 4);
        }
        for (int region = 0; region < REGIONS.size(); region++) {
            if ((busyRegions[key] >> region & 1) == 1) {
                send(REGIONS.get(region), Plans.MOVING.ask("k" + key, 1));
            }
        }
    }

    private void pulse(int key, long tick) {
        if (tick >= nextPulse[key]) {
            for (String region : REGIONS) {
                for (long cost : List.of(random.nextLong(1, Plans.PULSED.burst() + 1), 2L, 1L, 1L)) {
                    send(region, Plans.PULSED.ask("k" + key, cost));
                }
            }
            nextPulse[key] = tick + ticksIn(1, 3);
        }
    }

    private int ticksIn(int leastSeconds, int mostSeconds) {
        return random.nextInt(leastSeconds * Workload.TICKS_PER_SECOND, mostSeconds * Workload.TICKS_PER_SECOND);
    }

    private String anyRegion() {
        return REGIONS.get(random.nextInt(REGIONS.size()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure is in the history.
    private void send(String region, Ask ask) {
        if (room.get(region).tryAcquire()) {
            client.start(region, ask).thenRun(room.get(region)::release);
        }
    }
}
