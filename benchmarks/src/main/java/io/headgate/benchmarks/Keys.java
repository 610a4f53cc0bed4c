package io.headgate.benchmarks;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;

/** The million keys that every limiter is given. */
final class Keys {
    static final int COUNT = 1_000_000;

    private static final String[] ALL =
            IntStream.range(0, COUNT).mapToObj(i -> "tenant-" + i).toArray(String[]::new);

    private final long refillPerSecond;
    private final long deficitTokens;
    private long drawnAtNanos;
    private boolean drawn;

    /** For a limiter that has one in {@code holders} parts of the workload's rate. */
    Keys(Workload workload, int holders) {
        refillPerSecond = workload.tokensPerSecond / holders;
        deficitTokens = workload.secondsShortOfFull * refillPerSecond;
    }

    static String any() {
        return ALL[ThreadLocalRandom.current().nextInt(COUNT)];
    }

    /** Charges each key what has come back since the last call, and at least one token. */
    void drawDown(ObjLongConsumer<String> charge) {
        long now = System.nanoTime();
        long refilled = drawn ? (now - drawnAtNanos) * refillPerSecond / 1_000_000_000 : deficitTokens;
        long cost = Math.max(1, Math.min(refilled, deficitTokens));
        drawn = true;
        drawnAtNanos = now;
        for (String key : ALL) {
            charge.accept(key, cost);
        }
    }
}
