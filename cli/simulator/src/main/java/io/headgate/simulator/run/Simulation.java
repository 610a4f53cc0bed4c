package io.headgate.simulator.run;

import io.headgate.agent.Decision;
import io.headgate.agent.Reason;
import io.headgate.agent.Request;
import io.headgate.core.Ledger;
import io.headgate.model.policy.Policy;
import io.headgate.simulator.traffic.Traffic;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One run of the production ledger, allocator and agents on some traffic. The same inputs give the same result. */
@SuppressWarnings("EnumOrdinal") // Ordinals only index this class's own arrays.
public final class Simulation {
    private static final long DRAIN_STEP_NANOS = 1_000_000;

    private final List<Policy> policies;
    private final Traffic traffic;
    private final Setup setup;
    private final Fleet fleet;
    private final TrafficClock clock;
    private final Router router;
    private final Judge judge;

    private final Tally total = new Tally();
    private final List<Tally> byRegion = new ArrayList<>();
    private final long[] byReason = new long[Reason.values().length];
    private final List<Result.FaultCost> faultCosts = new ArrayList<>();
    private final List<Consumer<Answer>> listeners = new ArrayList<>();
    private final List<Plot> plots = new ArrayList<>();

    /** Starts the cluster. Throws {@link InputException}, as {@link #run} may too. */
    public Simulation(List<Policy> policies, Traffic traffic, Setup setup) {
        setup.checkServes(traffic);
        this.policies = List.copyOf(policies);
        this.traffic = traffic;
        this.setup = setup;
        this.fleet = new Fleet(this.policies, setup, traffic.originNanos());
        this.clock = new TrafficClock(fleet.cluster.timeline, this.policies);
        this.router = new Router(setup);
        this.judge = newJudge();
        setup.regions().forEach(region -> byRegion.add(new Tally()));
        long longestLeaseNanos = policies.stream()
                .mapToLong(policy -> policy.leaseDuration().toNanos())
                .max()
                .orElse(0);
        for (Fault fault : setup.faults()) {
            if (fault.startNanos() <= traffic.spanNanos()) {
                fleet.schedule(fault, clock, router);
                long untilNanos = Math.min(fault.endNanos() + longestLeaseNanos, traffic.spanNanos());
                faultCosts.add(new Result.FaultCost(fault, untilNanos, new Tally()));
            }
        }
    }

    /** Shows every answer to the listener, in the order in which they are decided. */
    public Simulation onAnswer(Consumer<Answer> listener) {
        listeners.add(listener);
        return this;
    }

    /** Lets the reader look at the ledger at a time of the traffic. */
    public Simulation readLedgerAt(long nanos, Consumer<Ledger> reader) {
        clock.at(nanos, () -> reader.accept(fleet.cluster.coordinators.ledger()));
        return this;
    }

    /**
     * Plots for {@link #run} to fill: all the traffic, then up to so many of the keys that an ideal limiter refuses
     * most, or else the busiest. Finding them takes a pass over the traffic.
     */
    public List<Plot> plots(int keys) {
        Judge preview = newJudge();
        Router routes = new Router(setup);
        Request request = new Request();
        traffic.arrivals(setup.seed()).forEachRemaining(arrival -> {
            Judge.Case open = preview.open(arrival, arrival.fill(request), routes.route(arrival));
            for (KeyState key : open.keys()) {
                key.undecided--;
                key.spells().add(arrival.nanos(), !open.idealAllowed());
            }
        });
        plots.add(Plot.ofAll(setup.regions(), traffic.spanNanos()));
        preview.book.worstFirst().limit(keys).forEach(state -> plots.add(Plot.ofKey(setup.regions(), state)));
        plots.forEach(plot -> plot.sampleShares(this));
        return List.copyOf(plots);
    }

    /** Plays the traffic. Call it once. */
    public Result run() {
        long movesBefore = fleet.cluster.coordinators.leaseMoves();
        Request request = new Request();
        traffic.arrivals(setup.seed()).forEachRemaining(arrival -> {
            clock.runUntil(arrival.nanos());
            clock.busyUntil(arrival.nanos());
            Route route = router.route(arrival);
            Judge.Case open = judge.open(arrival, arrival.fill(request), route);
            fleet.decide(route, request, decision -> answer(open, decision));
        });
        clock.runUntil(traffic.spanNanos());
        while (fleet.hasWaiters()) {
            clock.runUntil(clock.nowNanos() + DRAIN_STEP_NANOS);
        }
        return result(fleet.cluster.coordinators.leaseMoves() - movesBefore);
    }

    private Judge newJudge() {
        return new Judge(
                policies,
                setup,
                traffic.originNanos(),
                fleet.cluster.coordinators.ledger().digest().orElseThrow());
    }

    private void answer(Judge.Case open, Decision decision) {
        Answer answer =
                new Answer(open.arrival(), open.route().regionName(), clock.nowNanos(), decision, open.idealAllowed());
        judge.close(open, decision, answer.decidedNanos());
        total.add(answer);
        byRegion.get(open.route().region()).add(answer);
        byReason[decision.reason().ordinal()]++;
        long arrivedNanos = open.arrival().nanos();
        for (Result.FaultCost cost : faultCosts) {
            if (arrivedNanos <= cost.untilNanos()
                    && arrivedNanos >= cost.fault().startNanos()) {
                cost.tally().add(answer);
            }
        }
        for (Plot plot : plots) {
            plot.add(open, answer);
        }
        for (Consumer<Answer> listener : listeners) {
            listener.accept(answer);
        }
    }

    private Result result(long ledgerMoves) {
        Map<String, Tally> regions = new LinkedHashMap<>();
        setup.regions().forEach(region -> regions.put(region, byRegion.get(regions.size())));
        Map<Reason, Long> reasons = new EnumMap<>(Reason.class);
        Stream.of(Reason.values())
                .filter(reason -> byReason[reason.ordinal()] > 0)
                .forEach(reason -> reasons.put(reason, byReason[reason.ordinal()]));
        return new Result(
                setup,
                traffic.spanNanos(),
                total,
                regions,
                reasons,
                judge.scores(total),
                judge.policyResults(setup, faultCosts.size()),
                judge.refusedKeys(),
                judge.book.isExact(),
                List.copyOf(faultCosts),
                ledgerMoves);
    }
}
