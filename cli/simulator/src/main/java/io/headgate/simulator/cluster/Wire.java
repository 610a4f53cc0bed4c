package io.headgate.simulator.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One direction of the network between an agent and the coordinators, and its faults. */
public final class Wire<M> {
    private final Timeline timeline;
    private final SplittableRandom random;
    private final long delayNanos;
    private final List<Runnable> held = new ArrayList<>();
    private Predicate<M> lost = message -> false;
    private Consumer<M> tap = message -> {};
    private boolean holding;
    private boolean ordered;
    private long lastArrivalNanos;
    private double lossChance;
    private double repeatChance;
    private long jitterNanos;

    Wire(Timeline timeline, SplittableRandom random, long delayNanos) {
        this.timeline = timeline;
        this.random = random;
        this.delayNanos = delayNanos;
    }

    public void cut() {
        lose(message -> true);
    }

    public void lose(Predicate<M> which) {
        lost = which;
    }

    /** Shows every message sent from now on to the observer. */
    public void tap(Consumer<M> observer) {
        tap = observer;
    }

    /** Keeps messages back until {@link #heal}. */
    public void hold() {
        holding = true;
    }

    /** Loses and repeats messages at random, and delays each by up to the jitter, which reorders them. */
    public void degrade(double loss, double repeats, Duration jitter) {
        lossChance = loss;
        repeatChance = repeats;
        jitterNanos = jitter.toNanos();
        ordered = false;
    }

    /** Delays each message by up to the jitter but keeps their order, as a healthy connection does. */
    public void jitter(Duration jitter) {
        degrade(0, 0, jitter);
        ordered = true;
    }

    public void heal() {
        lose(message -> false);
        degrade(0, 0, Duration.ZERO);
        holding = false;
        held.forEach(delivery -> timeline.after(delayNanos, delivery));
        held.clear();
    }

    long delayNanos() {
        return delayNanos;
    }

    void carry(M message, Consumer<M> receiver) {
        tap.accept(message);
        if (lost.test(message) || (lossChance > 0 && random.nextDouble() < lossChance)) {
            return;
        }
        Runnable delivery = () -> receiver.accept(message);
        if (holding) {
            held.add(delivery);
            return;
        }
        do {
            long at = timeline.nowNanos() + delayNanos + (jitterNanos == 0 ? 0 : random.nextLong(jitterNanos));
            lastArrivalNanos = ordered ? Math.max(lastArrivalNanos, at) : at;
            timeline.at(lastArrivalNanos, delivery);
        } while (repeatChance > 0 && random.nextDouble() < repeatChance);
    }
}
