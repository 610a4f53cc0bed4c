package io.headgate.agent;

import io.headgate.model.Endpoint;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.Dialer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The control thread: it steps the {@link Agent} and carries its messages. It runs no code of the embedder's, which
 * could hold up a heartbeat. Other threads only wake it, stop it, and read its state.
 */
final class LimiterLoop implements Agent.Host, LimiterLink.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Limiter.class);
    private static final Duration RETURN_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration STOP_TIMEOUT = RETURN_TIMEOUT.plusSeconds(4);
    private static final long LEAVING_TURN_NANOS = 2_000_000;

    private final Thread thread = new Thread(this::run, "headgate-control");
    private final SecureRandom nonces = new SecureRandom();
    private final LongSupplier wallMillis;
    private final Runnable stopped;
    private final LimiterLink link;
    private final Agent agent;
    private final Object readiness = new Object();

    private volatile boolean woken;
    private volatile boolean running = true;
    private boolean wasReady;

    /** {@code stopped} runs once no waiter will be answered any more. */
    LimiterLoop(
            Agent.Settings settings,
            List<Endpoint> coordinators,
            Dialer dialer,
            LongSupplier wallMillis,
            Runnable stopped) {
        this.wallMillis = wallMillis;
        this.stopped = stopped;
        this.link = new LimiterLink(coordinators, dialer, this::wake);
        this.agent = new Agent(settings, this);
        thread.setDaemon(true);
    }

    void start() {
        thread.start();
    }

    Agent agent() {
        return agent;
    }

    LimiterLink link() {
        return link;
    }

    boolean isRunning() {
        return running;
    }

    boolean isReady() {
        return running && agent.isReady();
    }

    boolean awaitReady(long timeoutNanos) throws InterruptedException {
        long start = System.nanoTime();
        synchronized (readiness) {
            long left = timeoutNanos;
            while (running && !agent.isReady() && left > 0) {
                TimeUnit.NANOSECONDS.timedWait(readiness, left);
                left = timeoutNanos - (System.nanoTime() - start);
            }
        }
        return isReady();
    }

    void stop() {
        running = false;
        wake();
        // Shutdown code often runs on a thread that was interrupted, and the leases should go back all the same.
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(STOP_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            LimiterWarmUp.run();
            while (running) {
                turn();
            }
            while (!agent.prepareToLeave()) {
                turn();
                LockSupport.parkNanos(this, LEAVING_TURN_NANOS);
            }
            agent.leave();
            link.finish(RETURN_TIMEOUT.toNanos());
        } catch (RuntimeException | Error e) {
            // Nothing goes back from a state that may be wrong. Decisions stop when the leases lapse.
            LOG.error("The limiter's control thread has failed, so its leases will not be renewed", e);
        } finally {
            running = false;
            announceReadiness();
            stopped.run();
            link.close();
        }
    }

    private void turn() {
        woken = false;
        long due = Math.min(link.poll(this), agent.step());
        if (agent.isReady() != wasReady) {
            wasReady = !wasReady;
            announceReadiness();
        }
        // A lock taken during the turn may have used up the permit, so the flag decides.
        if (!woken && running) {
            LockSupport.parkNanos(this, due);
            Thread.interrupted(); // A stray interrupt would turn every park into a spin.
        }
    }

    private void announceReadiness() {
        synchronized (readiness) {
            readiness.notifyAll();
        }
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long wallMillis() {
        return wallMillis.getAsLong();
    }

    @Override
    public long newNonce() {
        return nonces.nextLong();
    }

    @Override
    public void wake() {
        if (!woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void send(AgentMessage message) {
        link.send(message);
    }

    @Override
    public void reconnect() {
        link.reconnect();
    }

    @Override
    public void connected() {
        agent.connected();
    }

    @Override
    public void receive(LeaderMessage message) {
        agent.receive(message);
    }

    @Override
    public void disconnected() {
        agent.disconnected();
    }
}
