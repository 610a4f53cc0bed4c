package io.headgate.core.allocator;

import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Works out where an account's rate, burst and tokens would ideally be: waiting requests first, then by demand. */
final class Targets {
    /** When the burst cannot seat every holder, one that has it keeps it this long: each move loses some refill. */
    private static final long TENURE_NANOS = 5_000_000_000L;

    /** A saturated holder keeps a quarter of a second's refill, or the cost of two requests. */
    private static final long RESERVED_NANOS = 250_000_000;

    private static final int RESERVED_REQUESTS = 2;

    private static final double RATE_HEADROOM = 1.25;

    /** Like one central bucket, favour cheap requests; among equals, whoever has gone without the longest. */
    private static final Comparator<Seat> PRIORITY = Comparator.<Seat, Boolean>comparing(seat -> seat.served == 0)
            .thenComparingInt(seat -> -Long.numberOfLeadingZeros(seat.claim.cost()))
            .thenComparing(seat -> seat.held.burst() < seat.claim.cost() || seat.claim.tenureNanos() >= TENURE_NANOS)
            .thenComparingLong(seat -> -seat.claim.sinceAdmissionNanos());

    /** The active holders, most deserving first. */
    final List<Seat> active;

    /** The pool and every reachable lease together. */
    final Share total;

    /** Whether the holders may not keep all of the burst between them. */
    final boolean poolKeepsBurst;

    private long freeTokens;

    Targets(Limit limit, Share pool, List<Seat> seats) {
        active = new ArrayList<>(
                seats.stream().filter(seat -> seat.claim.isActive()).toList());
        total = seats.stream().map(seat -> seat.held).reduce(pool, Share::plus);
        freeTokens = total.tokens();
        reserve();
        serveWaiters();
        active.sort(PRIORITY);
        long freeBurst = seat();
        poolKeepsBurst = shareBurst(freeBurst, Exposure.ofLease(limit));
        shareRateAndTokens();
    }

    private void reserve() {
        long cheapest =
                active.stream().mapToLong(seat -> seat.claim.cost()).min().orElse(0);
        for (Seat seat : active) {
            if (seat.claim.isSaturated()) {
                seat.reserved = Math.min(
                        seat.held.tokens(),
                        Math.max(RESERVED_REQUESTS * cheapest, Units.earnedIn(seat.held.rate(), RESERVED_NANOS)));
                freeTokens -= seat.reserved;
            }
        }
    }

    private void serveWaiters() {
        // One whose grant is already on its way goes first, or two waiters would take the same tokens from each other.
        active.sort(Comparator.<Seat, Boolean>comparing(seat -> seat.held.tokens() < seat.claim.cost())
                .thenComparingLong(seat -> -seat.claim.sinceAdmissionNanos()));
        for (Seat seat : active) {
            long available = freeTokens + seat.reserved;
            long cost = Math.max(1, seat.claim.cost());
            seat.served = seat.claim.wanted() <= available ? seat.claim.wanted() : available - available % cost;
            freeTokens -= Math.max(0, seat.served - seat.reserved);
        }
    }

    /** Seats holders while the burst holds a request for each, and returns the burst that is left. */
    private long seat() {
        long freeBurst = total.burst();
        double demand = 0;
        for (Seat seat : active) {
            long floor = seat.served > 0 ? seat.served : seat.floor();
            if (floor <= freeBurst) {
                freeBurst -= floor;
                seat.targetBurst = floor;
                seat.weight = Math.max(1, seat.claim.demand());
                demand += seat.weight;
            }
        }
        List<Seat> seated = seated();
        double sum = 0;
        for (Seat seat : seated) {
            // A guess from a few requests counts for little against an equal part, which is the right one for even
            // traffic.
            double doubt = Math.min(Claim.MOST_DOUBT, seat.claim.doubt());
            seat.weight = (1 - doubt) * seat.weight / demand + doubt / seated.size();
            sum += seat.weight;
        }
        for (Seat seat : seated) {
            seat.weight /= sum;
        }
        return freeBurst;
    }

    private boolean shareBurst(long freeBurst, long exposure) {
        boolean capped = false;
        long left = freeBurst;
        double weightLeft = 1;
        for (Seat seat : seated()) {
            long part = part(left, seat, weightLeft);
            left -= part;
            weightLeft -= seat.weight;
            long most = Math.max(exposure, seat.targetBurst);
            capped |= seat.targetBurst + part > most;
            seat.targetBurst = Math.min(most, seat.targetBurst + part);
        }
        return capped;
    }

    private void shareRateAndTokens() {
        long rateLeft = total.rate();
        long tokensLeft = freeTokens;
        double weightLeft = 1;
        for (Seat seat : seated()) {
            long rate = part(rateLeft, seat, weightLeft);
            long tokens = part(tokensLeft, seat, weightLeft);
            rateLeft -= rate;
            tokensLeft -= tokens;
            weightLeft -= seat.weight;
            // A pool that keeps burst gets the rate that the holders could not use.
            seat.targetRate = poolKeepsBurst ? Math.min(rate, (long) (seat.claim.demand() * RATE_HEADROOM)) : rate;
            seat.targetTokens = Math.min(seat.targetBurst, Math.max(seat.served, seat.reserved) + tokens);
        }
    }

    List<Seat> seated() {
        return active.stream().filter(Seat::isSeated).toList();
    }

    /** The last seat takes all that is left, so that rounding strands nothing in the pool. */
    private static long part(long left, Seat seat, double weightLeft) {
        return seat.weight >= weightLeft * (1 - 1e-9)
                ? left
                : Math.min(left, (long) (left * (seat.weight / weightLeft)));
    }
}
