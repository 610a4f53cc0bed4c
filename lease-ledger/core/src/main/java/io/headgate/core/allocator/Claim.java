package io.headgate.core.allocator;

import io.headgate.model.Share;
import io.headgate.model.stream.Demand;

/**
 * One reachable holder's part in one account. Amounts are micros, and rates are micros a day.
 *
 * @param held its lease, with an estimate of the tokens in it
 * @param wanted the cost of the requests that wait for the allocator
 * @param tenureNanos the time since its latest grant
 */
public record Claim(
        long holderId,
        Share held,
        long demand,
        long cost,
        long wanted,
        Demand.Pressure pressure,
        long sinceAdmissionNanos,
        long tenureNanos) {

    public static Claim idle(long holderId, Share held) {
        return new Claim(holderId, held, 0, 0, 0, Demand.Pressure.EASY, 0, 0);
    }

    public boolean isActive() {
        return demand > 0 || wanted > 0;
    }

    boolean isSaturated() {
        return pressure == Demand.Pressure.SATURATED;
    }
}
