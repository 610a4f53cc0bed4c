package io.headgate.core.allocator;

import io.headgate.model.Limit;
import io.headgate.model.Share;
import io.headgate.model.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves an account's capacity towards its demand, and only when that is worth a round trip. While every holder has
 * enough, or all are saturated in proportion, it does nothing. It keeps no state: the plan that follows a recall
 * finds the returned share in the pool and grants it.
 */
public final class DemandAllocator {
    private static final long REVIEW_NANOS = 1_000_000_000L;

    /** A holder must lack a quarter of its target, and a fiftieth of the whole, before rate is moved for fairness. */
    private static final int UNFAIR_PART_OF_TARGET = 4;

    private static final int UNFAIR_PART_OF_TOTAL = 50;

    /** A recall must cut a twentieth of a lease, unless a request is waiting for it. */
    private static final int WORTHWHILE_PART = 20;

    /** Refill is worth saving once the key is a tenth empty and demand outruns it by a quarter, or else two fifths empty. */
    private static final double DRAINING_DEMAND = 1.25;

    private static final double EMPTY_PART_WHEN_DRAINING = 0.1;
    private static final double EMPTY_PART_OTHERWISE = 0.4;
    private static final long FULL_SOON_WHEN_DRAINING_NANOS = 1_500_000_000;
    private static final long FULL_SOON_OTHERWISE_NANOS = 500_000_000;

    private final Limit limit;
    private final List<Seat> seats;
    private final Targets targets;
    private Share pool;

    private DemandAllocator(Limit limit, Share pool, List<Claim> claims) {
        this.limit = limit;
        this.pool = pool;
        this.seats = claims.stream().map(Seat::new).toList();
        this.targets = new Targets(limit, pool, seats);
    }

    public static Plan plan(Limit limit, Share pool, List<Claim> claims) {
        DemandAllocator allocator = new DemandAllocator(limit, pool, claims);
        Map<Long, Share> grants = allocator.grantFromPool();
        return new Plan(grants, allocator.recalls(), allocator.prospects(), REVIEW_NANOS);
    }

    private Map<Long, Share> grantFromPool() {
        List<Seat> seated = targets.seated();
        for (Seat seat : seated) {
            grantTokens(seat, seat.served);
        }
        for (Seat seat : seated) {
            // A pool that keeps burst is drawn on only in need, or each report would cause a top-up.
            if (!targets.poolKeepsBurst || seat.needsTokens() || !seat.granted().isNone()) {
                grantTokens(seat, seat.targetTokens);
            }
        }
        Map<Long, Share> grants = new LinkedHashMap<>();
        for (Seat seat : seated) {
            long rate = Math.min(pool.rate(), Math.max(0, seat.targetRate - seat.held.rate()));
            long burst = Math.min(pool.burst(), Math.max(0, seat.targetBurst - seat.held.burst()));
            if (!targets.poolKeepsBurst
                    || lacksBurst(seat)
                    || lacksRate(seat)
                    || !seat.granted().isNone()) {
                grant(seat, new Share(rate, burst, Math.max(0, burst - pool.emptyBurst())));
            }
            if (!seat.granted().isNone()) {
                grants.put(seat.claim.holderId(), seat.granted());
            }
        }
        return grants;
    }

    private void grantTokens(Seat seat, long upTo) {
        long tokens = Math.min(pool.tokens(), Math.max(0, upTo - seat.held.tokens()));
        grant(seat, Share.ofTokens(tokens));
    }

    private void grant(Seat seat, Share share) {
        pool = pool.minus(share);
        seat.held = seat.held.plus(share);
    }

    private Map<Long, Share> recalls() {
        List<Seat> seated = targets.seated();
        boolean waiting = seated.stream().anyMatch(seat -> seat.served > seat.held.tokens());
        List<Seat> fillingUp = fillingUp();
        boolean moveTokens = seated.stream().anyMatch(Seat::needsTokens) || !fillingUp.isEmpty();
        boolean moveRate = seated.stream().anyMatch(this::lacksRate)
                || fillingUp.stream().anyMatch(DemandAllocator::hasTooMuchRate)
                || isRefillBeingLost()
                || (seated.stream().anyMatch(seat -> seat.claim.isSaturated())
                        && seated.stream().anyMatch(seat -> holdsFarMoreThan(seat, seat.targetRate)));
        Share need = leastNeed();
        boolean moveBurst = moveTokens || moveRate || seated.stream().anyMatch(DemandAllocator::lacksBurst);
        boolean anyPressed =
                seated.stream().anyMatch(seat -> seat.isPressed() && seat.claim.doubt() < Claim.MOST_DOUBT);
        Map<Long, Share> recalls = new LinkedHashMap<>();
        for (Seat seat : seats) {
            if (!seat.isSeated()) {
                if (!seat.held.isNone() && (moveBurst || anyPressed)) {
                    recalls.put(seat.claim.holderId(), Share.NONE);
                }
            } else if (moveBurst || seat.held.burst() > Math.max(seat.targetBurst, Exposure.ofLease(limit))) {
                Share keep = new Share(
                        moveRate ? seat.targetRate : limit.rate(),
                        seat.targetBurst,
                        moveTokens && !seat.needsTokens() ? seat.targetTokens : seat.targetBurst);
                Share cut = seat.held.beyond(keep);
                // A recall overtakes a grant of the same plan, so that holder is left for the next plan.
                if (seat.granted().isNone() && ((waiting && cut.tokens() > 0) || isWorthwhile(cut, seat.held, need))) {
                    recalls.put(seat.claim.holderId(), keep);
                }
            }
        }
        return recalls;
    }

    private boolean lacksRate(Seat seat) {
        long lack = seat.targetRate - seat.held.rate();
        return seat.isPressed()
                && lack > seat.targetRate * Math.max(1.0 / UNFAIR_PART_OF_TARGET, seat.claim.doubt())
                && (lack > targets.total.rate() / UNFAIR_PART_OF_TOTAL || seat.held.rate() < seat.targetRate / 2);
    }

    private static boolean lacksBurst(Seat seat) {
        return seat.held.burst() < seat.targetBurst / 2 || seat.held.burst() < Math.min(seat.floor(), seat.targetBurst);
    }

    private boolean isRefillBeingLost() {
        return targets.total.emptyBurst()
                        > Math.max(Units.MICROS_PER_TOKEN, targets.total.burst() * EMPTY_PART_WHEN_DRAINING)
                && seats.stream().anyMatch(seat -> seat.isFull() && hasTooMuchRate(seat));
    }

    /** The holders that will soon lose refill that the key is likely to miss. */
    private List<Seat> fillingUp() {
        double demand =
                targets.active.stream().mapToDouble(seat -> seat.claim.demand()).sum();
        boolean draining = demand > targets.total.rate() * DRAINING_DEMAND;
        long soonNanos = draining ? FULL_SOON_WHEN_DRAINING_NANOS : FULL_SOON_OTHERWISE_NANOS;
        if (targets.total.emptyBurst()
                <= targets.total.burst() * (draining ? EMPTY_PART_WHEN_DRAINING : EMPTY_PART_OTHERWISE)) {
            return List.of();
        }
        return targets.seated().stream()
                .filter(seat -> seat.held.emptyBurst() < Units.earnedIn(seat.held.rate(), soonNanos))
                .toList();
    }

    private static boolean hasTooMuchRate(Seat seat) {
        return holdsFarMoreThan(seat, Math.max(seat.targetRate, seat.claim.demand()));
    }

    private static boolean holdsFarMoreThan(Seat seat, long rate) {
        return seat.held.rate() - rate
                > seat.held.rate() * Math.max(1.0 / UNFAIR_PART_OF_TARGET, seat.isSeated() ? seat.claim.doubt() : 0);
    }

    /** A cut of this much matters to a holder that is going short, however little it is to the one that gives it. */
    private Share leastNeed() {
        long rate = Units.MAX_RATE;
        long burst = Units.MAX_BURST_MICROS;
        for (Seat seat : targets.seated()) {
            rate = lacksRate(seat) ? Math.min(rate, seat.targetRate - seat.held.rate()) : rate;
            burst = lacksBurst(seat) ? Math.min(burst, seat.targetBurst - seat.held.burst()) : burst;
        }
        return new Share(rate / seats.size(), burst / seats.size(), 0);
    }

    private static boolean isWorthwhile(Share cut, Share held, Share need) {
        return cut.rate() > Math.min(need.rate(), held.rate() / WORTHWHILE_PART)
                || cut.burst() > Math.min(need.burst(), held.burst() / WORTHWHILE_PART);
    }

    /** Counts as spare only what a later plan would in fact gather, so that no request waits in vain. */
    private Map<Long, Plan.Prospect> prospects() {
        long spareRate = pool.rate();
        long spareTokens = targets.total.tokens();
        long served = 0;
        for (Seat seat : seats) {
            spareRate += spareRate(seat);
            served += seat.served;
            spareTokens -= seat.spokenFor();
        }
        Map<Long, Plan.Prospect> prospects = new LinkedHashMap<>();
        for (Seat seat : seats) {
            Share rest = targets.total.minus(seat.held);
            // What other holders' waiters are about to spend must not be promised to this one.
            Share elsewhere = new Share(rest.rate(), rest.burst(), Math.max(0, rest.tokens() - (served - seat.served)));
            long tokens = spareTokens + seat.spokenFor() - seat.held.tokens();
            Share spare = new Share(
                    spareRate - spareRate(seat), elsewhere.burst(), Math.max(0, Math.min(tokens, elsewhere.tokens())));
            prospects.put(seat.claim.holderId(), new Plan.Prospect(spare, elsewhere));
        }
        return prospects;
    }

    private static long spareRate(Seat seat) {
        return seat.claim.isSaturated() ? 0 : Math.max(0, seat.held.rate() - seat.claim.demand());
    }
}
