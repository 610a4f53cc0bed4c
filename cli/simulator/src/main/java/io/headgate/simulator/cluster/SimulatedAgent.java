package io.headgate.simulator.cluster;

import io.headgate.agent.Agent;
import io.headgate.agent.Decision;
import io.headgate.agent.Request;
import io.headgate.core.Link;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One agent process: the production {@link Agent}, with its own clock and its wires to the coordinators. */
public final class SimulatedAgent {
    private static final long LEAVING_TURN_NANOS = 10_000_000;
    private static final long REDIAL_NANOS = 100_000_000;

    /** From the agent to the coordinators. */
    public final Wire<AgentMessage> up;

    public final Wire<LeaderMessage> down;

    private final Timeline timeline;
    private final SplittableRandom random;
    private final SimulatedCoordinators coordinators;
    private final String region;
    private final DriftingClock clock;
    private final Alarm alarm;
    private final Agent agent;
    private final List<Runnable> whilePaused = new ArrayList<>();

    private @Nullable Connection connection;
    private long wallErrorNanos;
    private boolean paused;
    private boolean stopped;

    SimulatedAgent(
            Timeline timeline,
            SplittableRandom random,
            SimulatedCoordinators coordinators,
            Agent.Settings settings,
            Duration roundTrip) {
        this.timeline = timeline;
        this.random = random;
        this.coordinators = coordinators;
        this.region = settings.region();
        this.up = new Wire<>(timeline, random, roundTrip.toNanos() / 2);
        this.down = new Wire<>(timeline, random, roundTrip.toNanos() / 2);
        this.clock = new DriftingClock(timeline, random.nextLong());
        this.alarm = new Alarm(timeline, () -> onControlThread(this::step));
        this.agent = new Agent(settings, new Surroundings());
        timeline.after(0, this::dial);
    }

    public Agent agent() {
        return agent;
    }

    public String region() {
        return region;
    }

    /** Whether it can be sent a request now. */
    public boolean isRunning() {
        return !paused && !stopped;
    }

    /** Decides as the HTTP front does, waiting for a lease if need be. */
    public void decide(Request request, Consumer<Decision> done) {
        Decision decision = new Decision();
        CompletableFuture<Decision> later = agent.tryAcquireOrWait(request, decision, Long.MAX_VALUE);
        if (later == null) {
            done.accept(decision);
        } else {
            // Not on the agent's stack: the caller may decide again from its callback.
            CompletableFuture<?> unused = later.thenAccept(waited -> timeline.after(0, () -> done.accept(waited)));
        }
    }

    public void setDrift(long ppm) {
        clock.setDrift(ppm);
    }

    /** Sets how far its wall clock is ahead. */
    public void setWallError(Duration error) {
        wallErrorNanos = error.toNanos();
    }

    public void partition() {
        up.cut();
        down.cut();
    }

    public void heal() {
        up.heal();
        down.heal();
    }

    /** Stops the process for a while, as a long garbage collection does. Its clocks run on. */
    public void pause(Duration duration) {
        freeze(duration, () -> {});
    }

    /** Stops the host for a while, and its monotonic clock with it. */
    public void suspend(Duration duration) {
        long stoppedAtNanos = clock.nanos();
        freeze(duration, () -> clock.resumeFrom(stoppedAtNanos));
    }

    /** Its waiting requests are never answered. */
    public void crash() {
        stopped = true;
        hangUp();
    }

    public void shutDown() {
        onControlThread(() -> {
            if (agent.prepareToLeave()) {
                agent.leave();
                crash();
            } else {
                alarm.setIn(0);
                timeline.after(LEAVING_TURN_NANOS, this::shutDown);
            }
        });
    }

    private void freeze(Duration duration, Runnable onResume) {
        if (paused) {
            return;
        }
        paused = true;
        timeline.after(duration.toNanos(), () -> {
            onResume.run();
            paused = false;
            List<Runnable> backlog = List.copyOf(whilePaused);
            whilePaused.clear();
            backlog.forEach(this::onControlThread);
        });
    }

    private void onControlThread(Runnable work) {
        if (paused) {
            whilePaused.add(work);
        } else if (!stopped) {
            work.run();
        }
    }

    private void step() {
        alarm.setIn(Math.max(1_000, agent.step()));
    }

    private void dial() {
        onControlThread(() -> {
            Connection next = new Connection();
            if (coordinators.connect(next)) {
                connection = next;
                agent.connected();
            } else {
                timeline.after(REDIAL_NANOS, this::dial);
            }
            alarm.setIn(0);
        });
    }

    private void hangUp() {
        Connection old = connection;
        connection = null;
        if (old != null) {
            timeline.after(up.delayNanos() + 1, () -> coordinators.disconnect(old));
        }
    }

    private void redial() {
        hangUp();
        agent.disconnected();
        dial();
    }

    /** One stream. What arrives on it after the agent has dropped it is ignored. */
    private final class Connection implements Link {
        @Override
        public void send(LeaderMessage message) {
            down.carry(message, arrived -> ifCurrent(() -> agent.receive(arrived)));
        }

        @Override
        public void close() {
            coordinators.disconnect(this);
            timeline.after(down.delayNanos(), () -> ifCurrent(SimulatedAgent.this::redial));
        }

        void ifCurrent(Runnable work) {
            onControlThread(() -> {
                if (equals(connection)) {
                    work.run();
                    alarm.setIn(0);
                }
            });
        }
    }

    private final class Surroundings implements Agent.Host {
        @Override
        public long nanos() {
            return clock.nanos();
        }

        @Override
        public long wallMillis() {
            return wallNanos() / 1_000_000;
        }

        @Override
        public long wallNanos() {
            return timeline.wallNanos() + wallErrorNanos;
        }

        @Override
        public long newNonce() {
            return random.nextLong();
        }

        @Override
        public void wake() {
            alarm.setIn(0);
        }

        @Override
        public void send(AgentMessage message) {
            Connection over = connection;
            if (over != null) {
                up.carry(message, arrived -> coordinators.receive(over, arrived));
            }
        }

        @Override
        public void reconnect() {
            Connection stale = connection;
            if (stale != null) {
                timeline.after(0, () -> stale.ifCurrent(SimulatedAgent.this::redial));
            }
        }
    }
}
