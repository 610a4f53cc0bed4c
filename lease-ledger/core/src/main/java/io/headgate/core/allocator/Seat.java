package io.headgate.core.allocator;

import io.headgate.model.Share;
import io.headgate.model.stream.Demand;

/** One holder's line in the allocator's working: what it has, and what it should have. */
final class Seat {
    final Claim claim;

    /** Its lease, with the grants planned so far. */
    Share held;

    /** Tokens that it is about to spend itself, so that taking them would only move a refusal. */
    long reserved;

    /** Tokens set aside for its waiting requests. */
    long served;

    /** Its part of the demand; zero if it is idle, or the burst is too small to seat it. */
    double weight;

    long targetRate;
    long targetBurst;
    long targetTokens;

    Seat(Claim claim) {
        this.claim = claim;
        this.held = claim.held();
    }

    boolean isSeated() {
        return weight > 0;
    }

    /** The least burst with which it can admit anything. */
    long floor() {
        return Math.max(claim.cost(), served);
    }

    /** Whether it is waiting for tokens that exist, or soon will be. */
    boolean needsTokens() {
        return served > held.tokens()
                || (claim.pressure() != Demand.Pressure.EASY
                        && targetTokens - held.tokens() >= Math.max(claim.cost(), held.tokens()));
    }

    /** Whether demand is draining its lease. */
    boolean isPressed() {
        return isSeated()
                && claim.demand() > held.rate()
                && (claim.pressure() != Demand.Pressure.EASY
                        || claim.wanted() > 0
                        || held.tokens() <= held.burst() / 2);
    }

    /** Whether it has room for less than a request, so that refill is being lost. */
    boolean isFull() {
        return held.emptyBurst() <= claim.cost();
    }

    /** The tokens that no other holder can be given. */
    long spokenFor() {
        return Math.max(reserved, served);
    }

    Share granted() {
        return held.minus(claim.held());
    }
}
