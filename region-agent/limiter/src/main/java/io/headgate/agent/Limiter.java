package io.headgate.agent;

import io.headgate.model.Endpoint;
import io.headgate.model.access.TokenHash;
import io.headgate.protocol.Dialer;
import io.headgate.tls.BearerToken;
import io.headgate.tls.Tls;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rate limiter inside your process. It decides from leases that it holds, and together with every other holder stays
 * under each policy's global limit. Make one for the process; any thread may call it.
 */
public final class Limiter implements AutoCloseable {
    public static final int DEFAULT_MAX_TRACKED_KEYS = Agent.Settings.DEFAULT_MAX_TRACKED_KEYS;

    public static final Duration DEFAULT_MAX_POLICY_AGE = Agent.Settings.DEFAULT_MAX_POLICY_AGE;

    public static final int DEFAULT_MAX_QUEUED = 50_000;
    public static final int DEFAULT_MAX_QUEUED_PER_KEY = 10_000;

    private final LimiterCallbacks callbacks;
    private final LimiterQueue queue;
    private final LimiterLoop loop;
    private final Agent agent;
    private final @Nullable LimiterMetrics metrics;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Limiter(Agent.Settings settings, Builder options) {
        Dialer dialer = new Dialer(options.tls, options.token);
        dialer.check(options.coordinators);
        callbacks = new LimiterCallbacks(2 * settings.maxWaiters());
        queue = new LimiterQueue(new QueueTokens(), options.queueCaps, callbacks::execute);
        loop = new LimiterLoop(settings, options.coordinators, dialer, options.wallMillis, this::endWaits);
        agent = loop.agent();
        metrics =
                options.registry == null ? null : new LimiterMetrics(options.registry, settings.region(), loop, queue);
        loop.start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * Charges every policy that applies, or none. It never waits: while a lease is being fetched it refuses with {@link
     * Reason#NO_LEASE}.
     */
    public boolean tryAcquire(Request request) {
        return agent.tryAcquire(request, null);
    }

    /** As {@link #tryAcquire(Request)}, and says why in {@code into}. */
    public boolean tryAcquire(Request request, Decision into) {
        return agent.tryAcquire(request, into);
    }

    /**
     * Decides at once if it can, or else waits for a lease for up to the policy's {@code max_wait}. The request may be
     * reused as soon as this returns. Cancelling the future does not undo the charge.
     */
    public CompletableFuture<Decision> tryAcquireAsync(Request request) {
        return asFuture(request, Long.MAX_VALUE);
    }

    /** As {@link #tryAcquireAsync(Request)}, waiting no longer than {@code maxWait} either. */
    public CompletableFuture<Decision> tryAcquireAsync(Request request, Duration maxWait) {
        return asFuture(request, Math.max(0, TimeUnit.NANOSECONDS.convert(maxWait)));
    }

    /**
     * As {@link #tryAcquireAsync(Request)}, for callers that want no allocation unless there is a wait.
     *
     * @return null if the decision was made at once, and is in {@code into}; otherwise the decision to come
     */
    public @Nullable CompletableFuture<Decision> tryAcquireOrWait(Request request, Decision into) {
        return decideOrWait(request, into, Long.MAX_VALUE);
    }

    /**
     * Makes the cost of the admission with this {@link Decision#id} what it turned out to be, by a refund or a debt. It
     * works once, while the decision is in the history, and does not end a hold.
     */
    public Settlement settle(long decisionId, long cost) {
        return agent.settle(decisionId, cost, queue::freed);
    }

    /** Gives back what the admission with this {@link Decision#id} holds of concurrency limits. */
    public Settlement release(long decisionId) {
        return agent.release(decisionId, queue::freed);
    }

    /**
     * Queues for tokens instead of refusing. Requests that wait for the same limit and key are served in the order of
     * these calls, and hold up no others. The future gives a refusal if the time runs out, the queue is full, the limiter
     * closes, or waiting cannot help. Cancelling it leaves the queue, and gives back any tokens that it had just got. The
     * request may be reused as soon as this returns.
     */
    public CompletableFuture<Decision> acquire(Request request, Duration timeout) {
        long timeoutNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
        long[] limitIds = agent.limitIds(request);
        return limitIds.length == 0 ? asFuture(request, timeoutNanos) : queue.acquire(request, limitIds, timeoutNanos);
    }

    /** Why the decision with this {@link Decision#id} came out as it did, or null once it has left the history. */
    public @Nullable Explanation explain(long decisionId) {
        return agent.explain(decisionId);
    }

    /** Whether the token has the role caller, as far as this limiter has heard: for a server in front of it. */
    public boolean knowsCaller(TokenHash token) {
        return agent.knowsCaller(token);
    }

    /** Whether the limiter has its policies and live leases. If it is cut off, it is ready until they lapse. */
    public boolean isReady() {
        return loop.isReady();
    }

    /** Returns false if the limiter is not ready in time, or has stopped. */
    public boolean awaitReady(Duration timeout) throws InterruptedException {
        return loop.awaitReady(TimeUnit.NANOSECONDS.convert(timeout));
    }

    /** False once the limiter is closed or its control thread has failed. Only a new limiter helps then. */
    public boolean isHealthy() {
        return loop.isRunning();
    }

    /** Stops deciding, refuses the requests that wait, and waits briefly for its leases to go back. */
    @Override
    public void close() {
        queue.close();
        loop.stop();
        if (!closed.getAndSet(true) && metrics != null) {
            metrics.remove();
        }
    }

    private void endWaits() {
        queue.close();
        callbacks.stop();
    }

    private CompletableFuture<Decision> asFuture(Request request, long maxWaitNanos) {
        Decision decision = new Decision();
        CompletableFuture<Decision> late = decideOrWait(request, decision, maxWaitNanos);
        return late != null ? late : CompletableFuture.completedFuture(decision);
    }

    private @Nullable CompletableFuture<Decision> decideOrWait(Request request, Decision into, long maxWaitNanos) {
        CompletableFuture<Decision> late =
                agent.tryAcquireOrWait(request, into, callbacks.hasRoom() ? maxWaitNanos : 0);
        return late == null ? null : callbacks.relay(late);
    }

    private final class QueueTokens implements LimiterQueue.Tokens {

        @Override
        public @Nullable CompletableFuture<Decision> decideOrWait(Request request, Decision into, long maxWaitNanos) {
            return Limiter.this.decideOrWait(request, into, maxWaitNanos);
        }

        @Override
        public void giveBack(Decision admitted) {
            settle(admitted.id(), 0);
            release(admitted.id());
        }
    }

    /** The region and the coordinators are required. A bad value throws {@link IllegalArgumentException}. */
    public static final class Builder {
        private @Nullable String region;
        private List<Endpoint> coordinators = List.of();
        private String name = "pid-" + ProcessHandle.current().pid();
        private int maxTrackedKeys = DEFAULT_MAX_TRACKED_KEYS;
        private Duration maxPolicyAge = DEFAULT_MAX_POLICY_AGE;
        private LimiterQueue.Caps queueCaps = new LimiterQueue.Caps(DEFAULT_MAX_QUEUED, DEFAULT_MAX_QUEUED_PER_KEY);
        private @Nullable Tls tls;
        private @Nullable BearerToken token;
        private @Nullable MeterRegistry registry;
        private LongSupplier wallMillis = System::currentTimeMillis;

        private Builder() {}

        public Builder region(String region) {
            this.region = region;
            return this;
        }

        /** The coordinators' {@code --listen} addresses, as {@code HOST:PORT,HOST:PORT}. Any one of them will do. */
        public Builder coordinators(String addresses) {
            return coordinators(Endpoint.parseList(addresses));
        }

        public Builder coordinators(List<Endpoint> addresses) {
            addresses.forEach(Builder::checkDialable);
            this.coordinators = List.copyOf(addresses);
            return this;
        }

        /** How operators see this holder; the process id by default. */
        public Builder name(String name) {
            this.name = name;
            return this;
        }

        /** The most keys of one policy to keep a bucket for. Evicting a key never gives it tokens. */
        public Builder maxTrackedKeys(int maxTrackedKeys) {
            this.maxTrackedKeys = maxTrackedKeys;
            return this;
        }

        /** After so long without a coordinator, every request is refused with {@link Reason#STALE_POLICY}. */
        public Builder maxPolicyAge(Duration maxPolicyAge) {
            this.maxPolicyAge = maxPolicyAge;
            return this;
        }

        /** The most requests that may wait in {@link Limiter#acquire}: in all, and for the same limits and keys. */
        public Builder maxQueued(int total, int perKey) {
            this.queueCaps = new LimiterQueue.Caps(total, perKey);
            return this;
        }

        /** Reaches the coordinators over TLS, and shows them the certificate if there is one. */
        public Builder tls(@Nullable Tls tls) {
            this.tls = tls;
            return this;
        }

        /** A token with the role agent for this region. Beyond loopback it needs {@link #tls}. */
        public Builder token(@Nullable BearerToken token) {
            this.token = token;
            return this;
        }

        public Builder meterRegistry(MeterRegistry registry) {
            this.registry = registry;
            return this;
        }

        Builder wallClock(LongSupplier wallMillis) {
            this.wallMillis = wallMillis;
            return this;
        }

        /** Returns at once, and connects in the background: see {@link Limiter#awaitReady}. */
        public Limiter build() {
            if (region == null) {
                throw new IllegalArgumentException("a limiter needs a region, such as \"eu\"");
            }
            if (coordinators.isEmpty()) {
                throw new IllegalArgumentException("a limiter needs coordinators, such as \"127.0.0.1:7470\"");
            }
            return new Limiter(
                    new Agent.Settings(
                            region,
                            name,
                            maxTrackedKeys,
                            Agent.Settings.DEFAULT_MAX_WAITERS,
                            maxPolicyAge,
                            Agent.Settings.DEFAULT_HISTORY_LINES),
                    this);
        }

        // gRPC would throw on the control thread for a host that cannot be part of a URI.
        private static void checkDialable(Endpoint address) {
            try {
                if (new URI("//" + address).parseServerAuthority().getPort() > 0) {
                    return;
                }
            } catch (URISyntaxException e) {
                throw new IllegalArgumentException("coordinator " + address + " has an invalid host name", e);
            }
            throw new IllegalArgumentException("coordinator " + address + " needs a port from 1 to 65535");
        }
    }
}
