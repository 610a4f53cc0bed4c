package io.headgate.agent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Status;
import io.headgate.model.Endpoint;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.protocol.Dialer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one stream open to some coordinator, trying the addresses in rotation. The control thread owns all of it, and
 * any thread may read {@link #isConnected} and {@link #dials}.
 */
final class LimiterLink {
    private static final Logger LOG = LoggerFactory.getLogger(Limiter.class);

    /** How long a silent address may hold up the others. It is doubled once all have been silent: the path is slow. */
    private static final long OPEN_TIMEOUT_NANOS = SECONDS.toNanos(1);

    private static final long FIRST_BACKOFF_NANOS = MILLISECONDS.toNanos(25);
    private static final int BACKOFF_DOUBLINGS = 4;

    /** A stream that ends sooner counts as a failure, or one that answers and hangs up would be dialled in a spin. */
    private static final long SOUND_STREAM_NANOS = SECONDS.toNanos(1);

    private static final long WARN_AFTER_NANOS = SECONDS.toNanos(3);

    /** Hears of the stream, only from inside {@link #poll}. It may call {@link #send} and {@link #reconnect}. */
    interface Listener {
        void connected();

        void receive(LeaderMessage message);

        void disconnected();
    }

    private final List<Endpoint> coordinators;
    private final Dialer dialer;
    private final Runnable wake;
    private final EventLoopGroup network = new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("headgate-link", true), NioIoHandler.newFactory());
    private final AtomicLong dials = new AtomicLong();

    private int current;
    private @Nullable LimiterStream stream;
    private boolean announced;
    private volatile boolean heard;
    private @Nullable String abandonedBecause;
    private long dialAtNanos = System.nanoTime();
    private long outageStartNanos = dialAtNanos;
    private long failuresInARow;
    private long timeoutsInARow;
    private boolean warned;

    LimiterLink(List<Endpoint> coordinators, Dialer dialer, Runnable wake) {
        this.dialer = dialer;
        this.coordinators = coordinators;
        this.wake = wake;
        this.current = ThreadLocalRandom.current().nextInt(coordinators.size());
    }

    /** Whether a coordinator has spoken on the present stream. */
    boolean isConnected() {
        return heard;
    }

    boolean isPausing() {
        return stream == null;
    }

    long dials() {
        return dials.get();
    }

    /** Does what is due, and returns the nanos until more is, unless woken. */
    long poll(Listener listener) {
        if (stream == null) {
            long pause = dialAtNanos - System.nanoTime();
            if (pause > 0) {
                return pause;
            }
            dials.incrementAndGet();
            stream = new LimiterStream(coordinators.get(current), dialer, network, wake);
            dialAtNanos = System.nanoTime();
        }
        LimiterStream open = stream;
        if (!announced && open.hasOpened()) {
            announced = true;
            listener.connected();
        }
        if (announced && !deliver(open, listener)) {
            return 0;
        }
        Status end = open.end();
        long patience = OPEN_TIMEOUT_NANOS * (timeoutsInARow < coordinators.size() ? 1 : 2);
        long left = announced ? Long.MAX_VALUE : dialAtNanos + patience - System.nanoTime();
        if (abandonedBecause == null && end == null && left > 0) {
            return left;
        }
        timeoutsInARow = left > 0 ? 0 : timeoutsInARow + 1;
        moveOn(abandonedBecause != null ? abandonedBecause : end != null ? describe(end) : "no answer", listener);
        return 0;
    }

    /** With no open stream the message is dropped: the agent says it again on the next one. */
    void send(AgentMessage message) {
        if (stream != null && announced && abandonedBecause == null && !stream.send(message)) {
            abandon("it has stopped reading");
        }
    }

    void reconnect() {
        if (announced) {
            abandon("its stream is silent or stale");
        }
    }

    /** Says that nothing more will be sent, and waits for the coordinator to end the stream. */
    void finish(long timeoutNanos) {
        LimiterStream open = stream;
        if (open == null || !announced || abandonedBecause != null) {
            return;
        }
        open.halfClose();
        long deadline = System.nanoTime() + timeoutNanos;
        for (long left = timeoutNanos; left > 0 && open.end() == null; left = deadline - System.nanoTime()) {
            if (open.poll() == null) {
                LockSupport.parkNanos(Math.min(left, MILLISECONDS.toNanos(5)));
            }
        }
    }

    void close() {
        dropStream();
        network.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(1, SECONDS);
    }

    /** Returns false if there may be more: a flood of messages must not put off a heartbeat. */
    private boolean deliver(LimiterStream open, Listener listener) {
        for (int i = 0; i < LimiterStream.MAX_INBOX_MESSAGES; i++) {
            LeaderMessage message = abandonedBecause == null ? open.poll() : null;
            if (message == null) {
                return true;
            }
            if (!heard && warned) {
                LOG.info("Reached coordinator {}", coordinators.get(current));
                warned = false;
            }
            heard = true;
            listener.receive(message);
        }
        return false;
    }

    private void abandon(String why) {
        abandonedBecause = why;
        wake.run();
    }

    private void moveOn(String why, Listener listener) {
        long now = System.nanoTime();
        failuresInARow = heard && now - dialAtNanos >= SOUND_STREAM_NANOS ? 0 : failuresInARow + 1;
        outageStartNanos = heard ? now : outageStartNanos;
        LOG.debug("Leaving coordinator {}: {}", coordinators.get(current), why);
        if (!warned && now - outageStartNanos >= WARN_AFTER_NANOS) {
            warned = true;
            LOG.warn("No coordinator is answering; still trying. Last tried {}: {}", coordinators.get(current), why);
        }
        current = (current + 1) % coordinators.size();
        dialAtNanos = now + backoffNanos();
        boolean wasAnnounced = announced;
        dropStream();
        if (wasAnnounced) {
            listener.disconnected();
        }
    }

    /** There is a pause only after every address has failed. Its jitter keeps agents from dialling in step. */
    private long backoffNanos() {
        long rounds = failuresInARow / coordinators.size();
        if (rounds == 0 || failuresInARow % coordinators.size() != 0) {
            return 0;
        }
        long most = FIRST_BACKOFF_NANOS << Math.min(rounds - 1, BACKOFF_DOUBLINGS);
        return ThreadLocalRandom.current().nextLong(most / 2, most);
    }

    private void dropStream() {
        if (stream != null) {
            stream.drop();
        }
        stream = null;
        announced = false;
        heard = false;
        abandonedBecause = null;
    }

    private String describe(Status end) {
        Throwable cause = end.getCause();
        String detail = dialer.explain(end);
        if (detail == null) {
            detail = cause != null ? cause.getMessage() : end.getDescription();
        }
        // The text is the peer's, and is on its way to a log.
        return end.getCode() + (detail == null ? "" : ", " + detail.replaceAll("\\p{Cc}", " "));
    }
}
