package io.headgate.chaos.trace;

import io.headgate.chaos.history.Ask;
import io.headgate.chaos.workload.Client;
import io.headgate.chaos.workload.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Sends traces side by side, each request at its time, whether or not the earlier ones have been answered. */
public final class Replay {
    private final List<Step> steps = new ArrayList<>();

    private record Step(Duration offset, Consumer<Client> action) {}

    /** Adds a trace as requests under the plan. {@code regionOfKey} is called for each, in order. */
    public void add(Recording trace, Plan plan, UnaryOperator<String> regionOfKey) {

        for (Recording.Arrival arrival : trace.arrivals()) {
            add(arrival.time(), regionOfKey.apply(arrival.key()), plan.ask(arrival.key(), arrival.cost()));
        }
    }

    public void add(Duration offset, String region, Ask ask) {
        steps.add(new Step(offset, client -> client.send(region, ask)));
    }

    /** Adds a fault, which must take no time: the requests wait for it. */
    public void add(Duration offset, Runnable fault) {
        steps.add(new Step(offset, client -> fault.run()));
    }

    /** Returns when every request has been answered. */
    public void play(Client client) throws InterruptedException {
        steps.sort(Comparator.comparing(Step::offset));
        long startNanos = System.nanoTime();
        for (Step step : steps) {
            TimeUnit.NANOSECONDS.sleep(startNanos + step.offset().toNanos() - System.nanoTime());
            step.action().accept(client);
        }
        client.awaitAnswers();
    }
}
