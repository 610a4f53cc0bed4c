package io.headgate.chaos.trace;

import io.headgate.chaos.history.Ask;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Sends traces side by side, each request at its time, whether or not the earlier ones have been answered. */
public final class Replay {
    private final List<Step> steps = new ArrayList<>();

    private record Step(Duration offset, String region, Ask ask) {}

    /** Adds a trace as requests under the plan. {@code regionOfKey} is called for each, in order. */
    public void add(Recording trace, Plan plan, UnaryOperator<String> regionOfKey) {

        for (Recording.Arrival arrival : trace.arrivals()) {
            steps.add(new Step(
                    arrival.time(), regionOfKey.apply(arrival.key()), plan.ask(arrival.key(), arrival.cost())));
        }
    }

    /** Returns when every request has been answered. */
    public void play(Client client) throws InterruptedException {
        steps.sort(Comparator.comparing(Step::offset));
        long startNanos = System.nanoTime();
        for (Step step : steps) {
            TimeUnit.NANOSECONDS.sleep(startNanos + step.offset().toNanos() - System.nanoTime());
            client.send(step.region(), step.ask());
        }
        client.awaitAnswers();
    }
}
