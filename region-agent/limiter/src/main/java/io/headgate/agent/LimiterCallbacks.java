package io.headgate.agent;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;

/**
 * Moves late decisions off the control thread, where an embedder's slow callback would stop the heartbeats. Any thread
 * may call it.
 */
final class LimiterCallbacks {
    private static final int MAX_THREADS = 256;
    private static final int IDLE_THREAD_SECONDS = 5;

    /** A fork-join pool adds a thread when a callback joins another future. Its threads end by themselves. */
    private final ForkJoinPool pool;

    private final Set<CompletableFuture<Decision>> undelivered = ConcurrentHashMap.newKeySet();
    private final int maxUndelivered;
    private volatile boolean stopped;

    LimiterCallbacks(int maxUndelivered) {
        this.maxUndelivered = maxUndelivered;
        int threads = Math.min(Math.max(2, Runtime.getRuntime().availableProcessors()), MAX_THREADS);
        pool = new ForkJoinPool(
                threads,
                LimiterCallbacks::newThread,
                null,
                true,
                0,
                MAX_THREADS,
                1,
                saturated -> true,
                IDLE_THREAD_SECONDS,
                TimeUnit.SECONDS);
    }

    /** False while callbacks are so slow that decisions pile up behind them, and once nothing would end a wait. */
    boolean hasRoom() {
        return !stopped && undelivered.size() < maxUndelivered;
    }

    /** Returns a future with the same result, which is never completed on the thread that completes {@code late}. */
    @SuppressWarnings("CollectionUndefinedEquality") // Identity is what is meant.
    CompletableFuture<Decision> relay(CompletableFuture<Decision> late) {
        undelivered.add(late);
        CompletableFuture<Decision> relayed = late.whenCompleteAsync((decision, e) -> undelivered.remove(late), pool);
        if (stopped) {
            fail(late);
        }
        // A copy, since cancelling the stage itself would skip the removal.
        return relayed.copy();
    }

    void execute(Runnable callback) {
        pool.execute(callback);
    }

    /** Ends the waits that a failed control thread has left behind. */
    void stop() {
        stopped = true;
        undelivered.forEach(LimiterCallbacks::fail);
    }

    private static void fail(CompletableFuture<Decision> late) {
        late.completeExceptionally(new IllegalStateException("the limiter has stopped"));
    }

    private static ForkJoinWorkerThread newThread(ForkJoinPool pool) {
        ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        thread.setName("headgate-callback");
        return thread;
    }
}
