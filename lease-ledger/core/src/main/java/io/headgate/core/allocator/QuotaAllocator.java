package io.headgate.core.allocator;

import io.headgate.model.Limit;
import io.headgate.model.Refill;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.policy.Policy;
import io.headgate.model.stream.Comeback;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Moves the tokens of a window or a concurrency limit towards their demand. Spent burst stays with its holder, where it
 * will fill again, so steady traffic needs no moves. It keeps no state.
 */
public final class QuotaAllocator {
    private static final long REVIEW_NANOS = 1_000_000_000L;
    private static final long LATEST_REVIEW_NANOS = 3_600_000_000_000L;
    private static final long SOONEST_REVIEW_NANOS = 10_000_000;

    /** A slow quota is leased for this much demand at a time, or this many requests, so that a crash loses little. */
    private static final long LEASED_AHEAD_NANOS = 30_000_000_000L;

    private static final int LEASED_AHEAD_REQUESTS = 8;

    /** A holder that is refusing must lack this part of its due before the others give up burst that they use. */
    private static final double UNFAIR_PART = 0.25;

    private final Limit pace;
    private final long exposure;
    private final Comeback poolComeback;
    private final Map<Long, Claim> claims = new HashMap<>();

    /** These hold only the tokens of their claims. */
    private final List<Seat> seats = new ArrayList<>();

    private final Targets targets;
    private long poolTokens;
    private long totalBurst;

    private QuotaAllocator(Policy policy, Share pool, Comeback poolComeback, List<Claim> claims) {
        this.pace = policy.pace();
        this.exposure = Units.wholeTokens(Exposure.ofLease(pace));
        this.poolComeback = poolComeback;
        this.poolTokens = pool.tokens();
        this.totalBurst = pool.burst();
        for (Claim claim : claims) {
            this.claims.put(claim.holderId(), claim);
            seats.add(new Seat(claim.holding(Share.ofTokens(claim.held().tokens()))));
            totalBurst += claim.held().burst();
        }
        this.targets = new Targets(pace, Share.ofTokens(poolTokens), seats);
        targets.seated().forEach(this::trimTarget);
    }

    /** {@code idleNanos} counts from the last demand. */
    public static Plan plan(Policy policy, Share pool, Comeback poolComeback, List<Claim> claims, long idleNanos) {
        QuotaAllocator allocator = new QuotaAllocator(policy, pool, poolComeback, claims);
        Map<Long, Share> grants = allocator.grants();
        Map<Long, Share> recalls =
                allocator.targets.active.isEmpty() ? allocator.idleRecalls(idleNanos) : allocator.recalls();
        return new Plan(grants, recalls, allocator.prospects(), allocator.reviewInNanos(idleNanos, !recalls.isEmpty()));
    }

    private void trimTarget(Seat seat) {
        long enough = Math.max(
                Math.max(Exposure.ofStandingLease(pace), Units.earnedIn(seat.claim.demand(), LEASED_AHEAD_NANOS)),
                LEASED_AHEAD_REQUESTS * seat.claim.cost());
        long ahead = Units.wholeTokens(Math.min(seat.targetTokens, Math.min(exposure, enough)));
        seat.targetTokens = Math.max(seat.served, ahead);
    }

    private Map<Long, Share> grants() {
        List<Seat> seated = targets.seated();
        seated.forEach(seat -> grant(seat, seat.served));
        for (Seat seat : seated) {
            if (seat.claim.isSaturated() && lack(seat) > 0) {
                grant(seat, Math.min(Math.max(exposure, seat.claim.cost()), seat.held.tokens() + lack(seat)));
            }
        }
        Map<Long, Share> grants = new LinkedHashMap<>();
        for (Seat seat : seated) {
            if (seat.needsTokens() || !seat.granted().isNone()) {
                grant(seat, seat.targetTokens);
            }
            if (!seat.granted().isNone()) {
                grants.put(seat.claim.holderId(), seat.granted());
            }
        }
        return grants;
    }

    private void grant(Seat seat, long upTo) {
        long tokens = Math.min(poolTokens, Math.max(0, upTo - seat.held.tokens()));
        poolTokens -= tokens;
        seat.held = seat.held.plus(Share.ofTokens(tokens));
    }

    private Map<Long, Share> recalls() {
        boolean waiting = seats.stream().anyMatch(seat -> seat.served > seat.held.tokens());
        boolean gather = seats.stream().anyMatch(Seat::needsTokens);
        boolean unfair = targets.active.stream().anyMatch(this::isStarved);
        Map<Long, Share> recalls = new LinkedHashMap<>();
        for (Seat seat : seats) {
            long tokens = Math.max(Math.max(exposure, seat.claim.cost()), seat.served);
            if (gather && !seat.needsTokens()) {
                // Without a waiter, a last request's worth is not worth a move to a holder that is no likelier to use
                // it.
                long least = seat.isSeated() && !waiting ? seat.claim.cost() : 0;
                tokens = Math.max(least, Math.max(seat.reserved, seat.targetTokens));
            }
            long burst = unfair && lack(seat) < 0 ? Math.max(due(seat), seat.served) : Units.MAX_BURST_MICROS;
            // A recall overtakes a grant of the same plan, so that holder is left for the next plan.
            if (seat.granted().isNone() && (seat.held.tokens() > tokens || kept(seat) > burst)) {
                recalls.put(seat.claim.holderId(), new Share(0, burst, Math.min(burst, tokens)));
            }
        }
        return recalls;
    }

    /** Until the account can close, holders keep a few tokens, so that a key with sparse traffic need not wait. */
    private Map<Long, Share> idleRecalls(long idleNanos) {
        boolean graceOver = idleNanos >= IdleAllocator.GRACE_NANOS;
        boolean allBack = targets.total.tokens() == totalBurst;
        long most = graceOver ? exposure : Math.max(exposure, Units.MICROS_PER_TOKEN);
        Map<Long, Share> recalls = new LinkedHashMap<>();
        for (Seat seat : seats) {
            if (graceOver && allBack && !seat.held.isNone()) {
                recalls.put(seat.claim.holderId(), Share.NONE);
            } else if (seat.held.tokens() > most) {
                recalls.put(seat.claim.holderId(), new Share(0, Units.MAX_BURST_MICROS, most));
            }
        }
        return recalls;
    }

    /** Whether the others spend each token again as it comes back, and leave this holder too little. */
    private boolean isStarved(Seat seat) {
        long unkept = totalBurst - seats.stream().mapToLong(this::kept).sum();
        long tolerated = (long) (due(seat) * Math.max(UNFAIR_PART, seat.claim.doubt()));
        return seat.claim.isSaturated() && lack(seat) - unkept >= Math.max(seat.claim.cost(), tolerated);
    }

    /** The holder's burst, less what it has agreed to give up. */
    private long kept(Seat seat) {
        Claim claim = Objects.requireNonNull(claims.get(seat.claim.holderId()));
        return Math.max(0, claim.held().burst() - claim.owed()) + seat.granted().burst();
    }

    private long lack(Seat seat) {
        return due(seat) - kept(seat);
    }

    /** The holder's part of the burst, by demand. */
    private long due(Seat seat) {
        double demand = targets.active.stream()
                .mapToDouble(other -> other.claim.demand())
                .sum();
        long part = (long) (totalBurst * (seat.claim.demand() / Math.max(1, demand)));
        return Units.wholeTokens(Math.min(totalBurst, part + Units.MICROS_PER_TOKEN / 2));
    }

    /** Counts as spare only what a later plan would in fact gather, so that no request waits in vain. */
    private Map<Long, Plan.Prospect> prospects() {
        long spare = targets.total.tokens()
                - seats.stream().mapToLong(Seat::spokenFor).sum();
        Map<Long, Plan.Prospect> prospects = new LinkedHashMap<>();
        for (Seat seat : seats) {
            Comeback comeback = poolComeback;
            long newsInNanos = poolComeback.firstInNanos();
            for (Seat other : seats) {
                if (!other.equals(seat)) {
                    comeback = comeback.and(other.claim.comeback());
                    // What comes back to a holder that is refusing is spent at once, and changes nothing here.
                    newsInNanos = other.claim.isSaturated() && seat.claim.isSaturated()
                            ? newsInNanos
                            : Math.min(newsInNanos, other.claim.comeback().firstInNanos());
                }
            }
            Share tokens = Share.ofTokens(Math.max(0, spare + seat.spokenFor() - seat.held.tokens()));
            prospects.put(seat.claim.holderId(), new Plan.Prospect(tokens, tokens, comeback, newsInNanos));
        }
        return prospects;
    }

    private long reviewInNanos(long idleNanos, boolean recalling) {
        if (recalling || !targets.active.isEmpty()) {
            return Math.max(SOONEST_REVIEW_NANOS, Math.min(REVIEW_NANOS, poolComeback.firstInNanos()));
        } else if (idleNanos < IdleAllocator.GRACE_NANOS) {
            return IdleAllocator.GRACE_NANOS - idleNanos;
        }
        Comeback all = seats.stream().map(seat -> seat.claim.comeback()).reduce(poolComeback, Comeback::and);
        // Tokens that pile up at an idle holder are looked at a tenth of the limit apart.
        long pileUpNanos = Math.max(all.firstInNanos(), Refill.at(pace.rate()).nanosToEarn(exposure));
        return Math.max(REVIEW_NANOS, Math.min(LATEST_REVIEW_NANOS, Math.min(all.lastInNanos(), pileUpNanos)));
    }
}
