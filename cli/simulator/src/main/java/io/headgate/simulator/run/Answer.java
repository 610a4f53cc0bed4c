package io.headgate.simulator.run;

import io.headgate.agent.Decision;
import io.headgate.simulator.traffic.Arrival;

/**
 * What became of one request.
 *
 * @param region the one that it was sent to
 * @param decidedNanos since the start of the traffic
 * @param decision with the reason {@code NOT_READY} if its agent was down, or died before it answered
 */
public record Answer(Arrival arrival, String region, long decidedNanos, Decision decision, boolean idealAllowed) {
    public long waitedNanos() {
        return decidedNanos - arrival.nanos();
    }
}
