package io.headgate.simulator.scenario;

import io.headgate.model.policy.Attributes;
import io.headgate.simulator.traffic.Arrival;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Draws the requests of one flow, in order of time. */
final class FlowPlayer {
    private final Flow flow;
    private final long endNanos;
    private final SplittableRandom random;

    private long cycleStartNanos;
    private int step;

    /** The requests due from the start of the step to the present clump. Steady arrivals never drift from it. */
    private double dueInStep;

    private long nanos;
    private long leftInClump;
    private @Nullable String region;
    private Map<String, String> attributes = Map.of();

    FlowPlayer(Flow flow, long endNanos, SplittableRandom random) {
        this.flow = flow;
        this.endNanos = endNanos;
        this.random = random;
        // Half a gap first, so that a step has just its rate times its length.
        advance(flow.spacing() == Flow.Spacing.STEADY ? gap() / 2 : gap());
    }

    /** The time of the next request. */
    long nanos() {
        return nanos;
    }

    boolean hasNext() {
        return nanos < endNanos;
    }

    /** A clump with no region of its own goes to one of these. */
    Arrival next(long index, List<String> regions) {
        if (leftInClump == 0) {
            leftInClump = flow.clump();
            region = flow.region() == null && flow.clump() > 1
                    ? regions.get(random.nextInt(regions.size()))
                    : flow.region();
            attributes = drawAttributes();
        }
        Arrival arrival =
                new Arrival(index, nanos, region, random.nextLong(flow.leastCost(), flow.mostCost() + 1), attributes);
        if (--leftInClump == 0) {
            advance(gap());
        }
        return arrival;
    }

    /** The value of an attribute for the key with this number, from 1. */
    static String keyValue(String attribute, long number) {
        return attribute.equals(Attributes.IP)
                ? "10." + (number >> 16) + "." + (number >> 8 & 255) + "." + (number & 255)
                : attribute + "-" + number;
    }

    private double gap() {
        return flow.clump() * (flow.spacing() == Flow.Spacing.STEADY ? 1 : random.nextExponential());
    }

    private void advance(double requests) {
        dueInStep += requests;
        while (cycleStartNanos < endNanos) {
            Flow.Step now = flow.steps().get(step);
            long lengthNanos = Math.min(flow.endOfStep(step), endNanos) - now.fromNanos();
            double inStep = now.perSecond() * lengthNanos / 1e9;
            if (dueInStep < inStep) {
                long intoStep = Math.min(lengthNanos - 1, Math.round(dueInStep / now.perSecond() * 1e9));
                nanos = cycleStartNanos + now.fromNanos() + intoStep;
                return;
            }
            dueInStep -= inStep;
            if (++step == flow.steps().size()) {
                step = 0;
                cycleStartNanos += flow.repeatNanos();
            }
        }
        nanos = endNanos;
    }

    private Map<String, String> drawAttributes() {
        if (flow.keys().isEmpty()) {
            return flow.attributes();
        }
        Map<String, String> drawn = new HashMap<>(flow.attributes());
        flow.keys().forEach((name, count) -> drawn.put(name, keyValue(name, 1 + random.nextLong(count))));
        return drawn;
    }
}
