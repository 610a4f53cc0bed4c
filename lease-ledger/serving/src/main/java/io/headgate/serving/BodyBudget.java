package io.headgate.serving;

import java.util.concurrent.Semaphore;

/** Keeps many slow clients with large bodies from filling the heap. Any thread may call it. */
final class BodyBudget {
    private final Semaphore free = new Semaphore(Caps.MAX_BUFFERED_BODY_BYTES);

    int taken() {
        return Caps.MAX_BUFFERED_BODY_BYTES - free.availablePermits();
    }

    boolean take(int bytes) {
        return free.tryAcquire(bytes);
    }

    void giveBack(int bytes) {
        free.release(bytes);
    }
}
