package io.headgate.agent;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A fixed set of meters that read the agent's own counters when scraped, and so add nothing to a decision. */
final class LimiterMetrics {
    private final MeterRegistry registry;
    private final LimiterLoop loop;
    private final Tags tags;
    private final List<Meter> meters = new ArrayList<>();

    LimiterMetrics(MeterRegistry registry, String region, LimiterLoop loop, LimiterQueue queue) {
        this.registry = registry;
        this.loop = loop;
        this.tags = Tags.of("region", region);
        Agent agent = loop.agent();
        for (Reason reason : Reason.values()) {
            counter("decisions", "Decisions", Tags.of("reason", reason.wireName()), l -> agent.decisions(reason));
        }
        counter("decisions.waited", "Decisions that waited for a lease", Tags.empty(), l -> agent.waitedDecisions());
        counter(
                "shadow.denials",
                "Requests that a shadow policy would have refused",
                Tags.empty(),
                l -> agent.shadowDenials());
        gauge(
                "policy.age.seconds",
                "Time since the policies were known to be current",
                l -> agent.policyAgeNanos() < 0 ? Double.NaN : agent.policyAgeNanos() / 1e9);
        counter("evictions", "Keys dropped from a full table", Tags.empty(), l -> agent.evictions());
        counter(
                "dials",
                "Attempts to open a stream",
                Tags.empty(),
                l -> l.link().dials());
        gauge("waiters", "Requests waiting for a lease", l -> agent.waiters());
        gauge("queued", "Requests queueing for tokens", l -> queue.size());
        gauge("tracked.keys", "Keys with a bucket of their own", l -> agent.trackedKeys());
        gauge("accounts", "Keys known to have a ledger account", l -> agent.accounts());
        gauge("policies", "Policies in force", l -> agent.policies());
        gauge("epoch", "The highest epoch seen", l -> agent.epoch());
        gauge("connected", "1 while a coordinator answers", l -> l.link().isConnected() ? 1 : 0);
        gauge("ready", "1 while the agent can decide", l -> l.isReady() ? 1 : 0);
        gauge("healthy", "1 while the control thread runs", l -> l.isRunning() ? 1 : 0);
    }

    /** Frees the names, or a later limiter's meters would be ignored. */
    void remove() {
        meters.forEach(registry::remove);
    }

    private void counter(String name, String description, Tags more, ToDoubleFunction<LimiterLoop> value) {
        meters.add(FunctionCounter.builder("headgate.agent." + name, loop, value)
                .description(description)
                .tags(tags.and(more))
                .register(registry));
    }

    private void gauge(String name, String description, ToDoubleFunction<LimiterLoop> value) {
        meters.add(Gauge.builder("headgate.agent." + name, loop, value)
                .description(description)
                .tags(tags)
                .register(registry));
    }
}
