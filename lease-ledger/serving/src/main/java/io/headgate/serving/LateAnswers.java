package io.headgate.serving;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Counts a listener's promised responses, so that stopping can wait for them. Any thread may call it. */
final class LateAnswers {
    private int owed;

    synchronized void promised() {
        owed++;
    }

    synchronized void sent() {
        if (--owed == 0) {
            notifyAll();
        }
    }

    synchronized void awaitAll(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            for (long left = timeout.toNanos(); owed > 0 && left > 0; left = deadline - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
