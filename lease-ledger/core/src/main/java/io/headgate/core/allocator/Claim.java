package io.headgate.core.allocator;

import io.headgate.model.Share;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;

/**
 * One reachable holder's part in one account. Amounts are micros, and rates are micros a day.
 *
 * @param held its lease, with an estimate of the tokens in it
 * @param requests how many requests the demand was estimated from
 * @param wanted the cost of the requests that wait for the allocator
 * @param tenureNanos the time since its latest grant
 * @param owed under a quota, the spent burst that it will return as it fills
 * @param comeback under a quota, when its spent burst will fill
 */
public record Claim(
        long holderId,
        Share held,
        long demand,
        long requests,
        long cost,
        long wanted,
        Demand.Pressure pressure,
        long sinceAdmissionNanos,
        long tenureNanos,
        long owed,
        Comeback comeback) {

    /** A demand in more doubt than this is no more than a sign of life. */
    static final double MOST_DOUBT = 0.9;

    public static Claim idle(long holderId, Share held) {
        return idle(holderId, held, 0, Comeback.NONE);
    }

    public static Claim idle(long holderId, Share held, long owed, Comeback comeback) {
        return new Claim(holderId, held, 0, 0, 0, 0, Demand.Pressure.EASY, 0, 0, owed, comeback);
    }

    Claim holding(Share other) {
        return new Claim(
                holderId,
                other,
                demand,
                requests,
                cost,
                wanted,
                pressure,
                sinceAdmissionNanos,
                tenureNanos,
                owed,
                comeback);
    }

    public boolean isActive() {
        return demand > 0 || wanted > 0;
    }

    /** How far off the demand may well be, as a part of itself. It falls as a count's noise does, and ends at 100. */
    double doubt() {
        return Math.max(0, 1.5 * (1 / Math.sqrt((double) Math.max(1, requests)) - 0.1));
    }

    boolean isSaturated() {
        return pressure == Demand.Pressure.SATURATED;
    }
}
