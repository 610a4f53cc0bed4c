package io.headgate.model.stream;

import io.headgate.model.Share;

/**
 * All that a holder has ever cut from one lease. Being totals, they can be repeated and reordered. The sums may wrap
 * around; only differences are used, and {@code serial} gives the order.
 *
 * @param cutAtNanos under a fixed window, the calendar time of the latest cut; otherwise zero
 */
public record ReturnTotals(long serial, long rate, long burst, long tokens, long cutAtNanos) {
    public static final ReturnTotals NONE = new ReturnTotals(0, 0, 0, 0, 0);

    public ReturnTotals plus(Share cut, long atNanos) {
        return new ReturnTotals(
                serial + 1,
                rate + cut.rate(),
                burst + cut.burst(),
                tokens + cut.tokens(),
                Math.max(cutAtNanos, atNanos));
    }
}
