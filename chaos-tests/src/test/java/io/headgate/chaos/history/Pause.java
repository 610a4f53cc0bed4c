package io.headgate.chaos.history;

import java.util.concurrent.TimeUnit;

/** A time during which a server was certainly stopped. */
public record Pause(String server, long startNanos, long endNanos) {
    /** A signal reaches each of a process's threads a moment after it was sent. */
    private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(1);

    /**
     * A call that was sent to the stopped agent, and answered afterwards, was decided after the pause. Saying so lets
     * the ceiling checker see a stale balance that is spent on waking, which the pause's own refill would hide.
     */
    public Call narrow(Call call) {
        boolean waitedForTheEnd = call.region().equals(server)
                && call.sentNanos() > startNanos + SETTLING_NANOS
                && call.sentNanos() < endNanos
                && call.receivedNanos() > endNanos;
        return waitedForTheEnd ? call.sentAt(endNanos) : call;
    }
}
