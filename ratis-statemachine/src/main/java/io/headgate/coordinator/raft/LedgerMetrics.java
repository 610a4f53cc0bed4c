package io.headgate.coordinator.raft;

import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What has gone through the log. Every label is the name of a type or a constant, so the series are bounded. */
final class LedgerMetrics {
    private final MeterRegistry registry;
    private final Counter entries;
    private final Timer commits;
    private final Map<Class<?>, Counter> moves = new HashMap<>();

    LedgerMetrics(MeterRegistry registry) {
        this.registry = registry;
        entries = Counter.builder("headgate.ledger.entries")
                .description("Entries applied since this node started")
                .register(registry);
        commits = Timer.builder("headgate.ledger.commit")
                .description("From proposing an entry to applying it, on the leader")
                .serviceLevelObjectives(IntStream.of(2, 5, 10, 25, 50, 100, 250, 500, 1000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry);
        for (Class<?> kind : Move.class.getPermittedSubclasses()) {
            moves.put(
                    kind,
                    Counter.builder("headgate.ledger.moves")
                            .description("Moves that the ledger applied")
                            .tag("kind", label(kind))
                            .register(registry));
        }
    }

    void applied(Entry entry, List<Outcome> outcomes) {
        entries.increment();
        for (int i = 0; i < outcomes.size(); i++) {
            Class<?> kind = entry.moves().get(i).getClass();
            if (outcomes.get(i) instanceof Outcome.Refused refused) {
                Counter.builder("headgate.ledger.refusals")
                        .description("Moves that the ledger refused")
                        .tags(
                                "kind",
                                label(kind),
                                "cause",
                                refused.cause().name().toLowerCase(Locale.ROOT))
                        .register(registry)
                        .increment();
            } else {
                Objects.requireNonNull(moves.get(kind)).increment();
            }
        }
    }

    void committed(long nanos) {
        commits.record(nanos, TimeUnit.NANOSECONDS);
    }

    void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).register(registry);
    }

    private static String label(Class<?> kind) {
        return kind.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }
}
