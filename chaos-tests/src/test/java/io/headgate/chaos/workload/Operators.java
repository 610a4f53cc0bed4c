package io.headgate.chaos.workload;

import static io.headgate.chaos.history.Observation.Kind.CLUSTER;
import static io.headgate.chaos.history.Observation.Kind.LEDGER;
import static io.headgate.chaos.history.Observation.Kind.READ;
import static io.headgate.chaos.history.Observation.Kind.VERIFY;
import static io.headgate.chaos.history.Observation.Kind.WRITE;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.headgate.chaos.cluster.Api;
import io.headgate.chaos.cluster.Cluster;
import io.headgate.chaos.history.Call;
import io.headgate.chaos.history.Observation;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes and reads through each coordinator in turn, whether it is up or not. Any thread may use it. */
public final class Operators {
    private static final Duration TIMEOUT = Duration.ofSeconds(8);
    private static final int MAX_ACCOUNTS_READ = 12;
    private static final int MAX_PRESSING_WRITES = 24;

    /** Its length is prime, so that every coordinator gets every kind. */
    private static final List<Observation.Kind> TURNS =
            List.of(WRITE, READ, CLUSTER, READ, LEDGER, WRITE, READ, CLUSTER, READ, LEDGER, READ, CLUSTER, VERIFY);

    private final Cluster cluster;
    private final Queue<Observation> finished = new ConcurrentLinkedQueue<>();
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong ledgerReads = new AtomicLong();
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
    private volatile @Nullable String pressed;

    Operators(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Sends this coordinator a write and a read at every tick as well, or with null, none. */
    public void press(@Nullable String coordinator) {
        pressed = coordinator;
    }

    public List<Observation> observations() {
        return List.copyOf(finished);
    }

    void tick(long tick) {
        List<String> members = cluster.members();
        offer(TURNS.get((int) (tick % TURNS.size())), members.get((int) (tick % members.size())), 0);
        String target = pressed;
        if (target != null) {
            offer(WRITE, target, tick % MAX_PRESSING_WRITES);
            offer(READ, target, 0);
        }
    }

    /** A leader does writes and verifications one by one, so on a starved machine an open loop would bury it. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure is an observation.
    private void offer(Observation.Kind kind, String coordinator, long lane) {
        String slot = kind + " " + coordinator + " " + lane;
        if (unanswered.add(slot) || (kind != WRITE && kind != VERIFY)) {
            start(kind, coordinator).thenRun(() -> unanswered.remove(slot));
        }
    }

    private CompletableFuture<Observation> start(Observation.Kind kind, String coordinator) {
        Api api = cluster.api(coordinator).withTimeout(TIMEOUT);
        String written = kind == WRITE ? "w" + writes.incrementAndGet() : "";
        String policy = "/v1/policies/" + Plans.EDITED.id();
        long sentNanos = System.nanoTime();
        CompletableFuture<Api.Reply> reply = switch (kind) {
            case WRITE ->
                api.send("PUT", policy, Plans.EDITED.with("owner", written).policy());
            case READ -> api.send("GET", policy, null);
            case CLUSTER -> api.send("GET", "/v1/cluster", null);
            case LEDGER ->
                api.send("GET", "/v1/ledger?max_accounts=" + MAX_ACCOUNTS_READ + "&policy=" + nextPolicy(), null);
            case VERIFY -> api.send("GET", "/v1/ledger/verify", null);
        };
        return reply.exceptionally(
                        failure -> new Api.Reply(Call.NO_ANSWER, JsonNodeFactory.instance.textNode(failure.toString())))
                .thenApply(answer -> new Observation(
                        kind, coordinator, written, sentNanos, System.nanoTime(), answer.status(), answer.body()))
                .whenComplete((observation, never) -> finished.add(observation));
    }

    private String nextPolicy() {
        return Plans.ALL
                .get((int) (ledgerReads.getAndIncrement() % Plans.ALL.size()))
                .id();
    }
}
