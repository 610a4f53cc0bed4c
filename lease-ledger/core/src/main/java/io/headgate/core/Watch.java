package io.headgate.core;

import io.headgate.core.allocator.Claim;
import io.headgate.model.AccountId;
import io.headgate.model.Share;
import io.headgate.model.Units;
import io.headgate.model.log.Lease;
import io.headgate.model.stream.Comeback;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Demand.Pressure;
import io.headgate.model.stream.LeaseReturn;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The leader's soft state for one account. A new leader starts without it, and loses only some round trips. */
final class Watch {
    /** A holder with any demand repeats it every second. */
    private static final long DEMAND_STALE_NANOS = 3_000_000_000L;

    private static final long STEADY_REQUESTS_A_DAY = 20 * 86_400;

    /** After this long a recall is sent again, and its holder's share is no longer counted on. */
    static final long RECALL_OVERDUE_NANOS = 1_000_000_000L;

    /** Ledger work for a key is capped at 25 rounds a second, after a first 20, whatever its request rate. */
    private static final long ROUND_NANOS = 40_000_000;

    private static final long ROUNDS_AHEAD_NANOS = 20 * ROUND_NANOS;

    private record Sighting(Demand demand, long atNanos, long emptyMicros) {}

    private record OpenRecall(long firstAtNanos, long lastAtNanos) {}

    final AccountId id;
    final long order;

    /** The newest uncommitted return of each holder. */
    final Map<Long, LeaseReturn> returns = new TreeMap<>();

    String label = "";
    long dueAtNanos = Long.MAX_VALUE;

    private final Map<Long, Sighting> sightings = new TreeMap<>();
    private final Map<Long, OpenRecall> recalls = new TreeMap<>();
    private long roundsBookedToNanos;
    private long lastDemandAtNanos;
    private boolean refilling;

    Watch(AccountId id, long order, long nowNanos) {
        this.id = id;
        this.order = order;
        this.lastDemandAtNanos = nowNanos;
    }

    void sighted(long holderId, Demand demand, long nowNanos) {
        sightings.put(holderId, new Sighting(demand, nowNanos, demand.emptyMicros()));
        answered(holderId);
        if (demand.rate() > 0 || demand.wantedMicros() > 0) {
            label = demand.label();
            lastDemandAtNanos = nowNanos;
        }
    }

    /** Starts again when a lease has finished refilling: that is when a client that was told to retry comes back. */
    long idleNanos(List<Claim> claims, long nowNanos) {
        boolean wasRefilling = refilling;
        refilling = claims.stream()
                .anyMatch(claim -> claim.held().rate() > 0 && claim.held().emptyBurst() > 0);
        if (wasRefilling && !refilling) {
            lastDemandAtNanos = nowNanos;
        }
        return nowNanos - lastDemandAtNanos;
    }

    void granted(long holderId, Share share) {
        sightings.computeIfPresent(
                holderId,
                (id, old) -> new Sighting(
                        old.demand(),
                        old.atNanos(),
                        Math.min(Units.MAX_BURST_MICROS, old.emptyMicros() + share.emptyBurst())));
    }

    /** Notes a recall to the holder, unless one is on its way already. */
    boolean tryRecall(long holderId, long nowNanos) {
        OpenRecall open = recalls.get(holderId);
        if (open != null && nowNanos - open.lastAtNanos() < RECALL_OVERDUE_NANOS) {
            return false;
        }
        // One that was given up long ago says nothing of whether the holder will answer this one.
        boolean repeated = open != null && nowNanos - open.lastAtNanos() <= 5 * RECALL_OVERDUE_NANOS;
        recalls.put(holderId, new OpenRecall(open != null && repeated ? open.firstAtNanos() : nowNanos, nowNanos));
        return true;
    }

    void answered(long holderId) {
        recalls.remove(holderId);
    }

    /** Whether the holder has let a recall go unanswered. It gets another chance every few seconds. */
    boolean isIgnoringRecall(long holderId, long nowNanos) {
        OpenRecall open = recalls.get(holderId);
        return open != null
                && nowNanos - open.firstAtNanos() >= RECALL_OVERDUE_NANOS
                && nowNanos - open.lastAtNanos() < 2 * RECALL_OVERDUE_NANOS;
    }

    /** The holders that have said something of this key, less those that are gone. */
    Set<Long> reporters(Predicate<Long> exists) {
        sightings.keySet().removeIf(exists.negate());
        recalls.keySet().removeIf(exists.negate());
        return sightings.keySet();
    }

    boolean heardWithin(long holderId, long nanos, long nowNanos) {
        Sighting sighting = sightings.get(holderId);
        return sighting != null && nowNanos - sighting.atNanos() < nanos;
    }

    boolean hasWaiters(long holderId) {
        Sighting sighting = sightings.get(holderId);
        return sighting != null && sighting.demand().wantedMicros() > 0;
    }

    void bookRound(long nowNanos) {
        roundsBookedToNanos = Math.max(roundsBookedToNanos, nowNanos) + ROUND_NANOS;
    }

    long nextRoundNanos(long nowNanos) {
        return Math.max(nowNanos, roundsBookedToNanos - ROUNDS_AHEAD_NANOS);
    }

    /** What the allocator should believe of a holder. When in doubt it has more tokens, so that they are gathered. */
    Claim claim(long holderId, @Nullable Lease lease, long nowNanos) {
        long rate = lease == null ? 0 : lease.rate();
        long burst = lease == null ? 0 : lease.burst();
        long tenure = lease == null ? 0 : nowNanos - lease.grantedAtNanos();
        Sighting sighting = sightings.get(holderId);
        if (sighting == null) {
            return Claim.idle(holderId, new Share(rate, burst, burst));
        }
        Demand demand = sighting.demand();
        long age = Math.max(0, nowNanos - sighting.atNanos());
        boolean fresh = age <= DEMAND_STALE_NANOS;
        // A holder with steady traffic has gone on spending what came back, or it would have said so.
        boolean steady = fresh
                && (demand.pressure() == Pressure.SATURATED
                        || demand.rate() / STEADY_REQUESTS_A_DAY >= demand.costMicros());
        long empty = Math.min(burst, sighting.emptyMicros());
        boolean allBack = age >= demand.comeback().lastInNanos();
        long back = steady && !allBack ? 0 : demand.comeback().backAfter(age, empty);
        long unspentRate = steady ? Math.max(0, rate - demand.rate()) : rate;
        Share held = new Share(
                rate,
                burst,
                new Share(unspentRate, burst, burst - empty + back)
                        .refilledFor(age)
                        .tokens());
        Comeback comeback = demand.comeback().after(age);
        if (!fresh) {
            return Claim.idle(holderId, held, demand.owedMicros(), comeback);
        }
        return new Claim(
                holderId,
                held,
                demand.rate(),
                demand.requests(),
                demand.costMicros(),
                demand.wantedMicros(),
                demand.pressure(),
                Math.min(demand.sinceAdmissionNanos(), Long.MAX_VALUE / 2) + age,
                tenure,
                demand.owedMicros(),
                comeback);
    }
}
