package io.headgate.agent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** A lock for sections of tens of nanoseconds. Unlike the JDK's, it allocates nothing when contended. Not reentrant. */
class SpinLock {
    private static final int SPINS = 200;
    private static final int YIELDS = 20;
    private static final long PARK_NANOS = 20_000;
    private static final VarHandle HELD;

    static {
        try {
            HELD = MethodHandles.lookup().findVarHandle(SpinLock.class, "held", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private volatile int held;

    final void lock() {
        if (!HELD.compareAndSet(this, 0, 1)) {
            contend();
        }
    }

    final void unlock() {
        HELD.setRelease(this, 0);
    }

    @SuppressWarnings("ThreadPriorityCheck") // The owner may be off the processor, and only needs a turn.
    private void contend() {
        for (int tries = 0; held != 0 || !HELD.compareAndSet(this, 0, 1); tries++) {
            if (tries < SPINS) {
                Thread.onSpinWait();
            } else if (tries < SPINS + YIELDS) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(PARK_NANOS);
            }
        }
    }
}
