package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.ANY_PORT;
import static io.headgate.coordinator.Fixtures.PATIENCE;
import static org.awaitility.Awaitility.await;

import io.headgate.coordinator.rpc.CallCaps;
import io.headgate.model.Endpoint;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Rate;
import io.headgate.protocol.AdminClient;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** What the coordinator's tests share. */
public final class Fixtures {
    public static final Duration PATIENCE = Duration.ofSeconds(60);
    public static final Endpoint ANY_PORT = new Endpoint("127.0.0.1", 0);

    /** How long a majority on empty folders waits for the rest. */
    static final Duration GRACE = Duration.ofSeconds(1);

    /** Below the range that the kernel hands out, so that no outgoing connection takes a port between two uses. */
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(12_000 + new Random().nextInt(15_000));

    private Fixtures() {}

    public static ConditionFactory eventually() {
        return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).pollInSameThread();
    }

    public static Endpoint freePort() {
        while (true) {
            Endpoint candidate = new Endpoint("127.0.0.1", NEXT_PORT.incrementAndGet());
            if (isFree(candidate)) {
                return candidate;
            }
        }
    }

    static boolean isFree(Endpoint address) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address.loopbackAddress());
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    static CoordinatorConfig alone(Path folder) {
        return new CoordinatorConfig("c1", Map.of("c1", ANY_PORT), ANY_PORT, ANY_PORT, folder);
    }

    /** Snapshots and purges after a few entries. */
    static Tuning smallLog(Consumer<String> halt) {
        return new Tuning(10, Long.MAX_VALUE, 512, GRACE, CallCaps.DEFAULT, halt);
    }

    static Tuning usual(Consumer<String> halt) {
        return with(CallCaps.DEFAULT, halt);
    }

    static Tuning with(CallCaps caps, Consumer<String> halt) {
        Tuning usual = Tuning.DEFAULT;
        return new Tuning(
                usual.snapshotEveryEntries(), usual.snapshotEveryBytes(), usual.logSegmentBytes(), GRACE, caps, halt);
    }

    /** All at once, since Ratis idles for up to a second while it stops. */
    static void closeAll(Collection<Coordinator> nodes) {
        nodes.stream()
                .map(node -> CompletableFuture.runAsync(node::close, task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    static AdminClient admin(Coordinator node) {
        return new AdminClient(List.of(node.listenAddress()), PATIENCE);
    }

    /** A policy per tenant whose leases outlast any test. */
    static List<PolicyVersion> policy(String id, long burst) {
        return List.of(new PolicyVersion(policy(id, burst, Map.of()), 0));
    }

    static Policy policy(String id, long burst, Map<String, List<String>> match) {
        return Policy.of(id, "tenant", new Rate(100, Duration.ofSeconds(1)), burst).toBuilder()
                .match(match)
                .leaseDuration(Duration.ofHours(1))
                .build();
    }

    /** A policy of about so many kilobytes, which differs for each {@code burst}. */
    static List<PolicyVersion> bulky(int kilobytes, long burst) {
        return List.of(new PolicyVersion(
                policy("bulky", burst, Map.of("plan", Collections.nCopies(kilobytes, "x".repeat(1_000)))), 0));
    }

    /** Writes one entry for each of so many new versions of a policy. */
    static void churn(AdminClient admin, int entries) {
        for (int i = 0; i < entries; i++) {
            admin.applyPolicies(policy("churn", 100 + i));
        }
    }

    static HttpResponse<String> get(Coordinator node, String path) {
        return Http.CLIENT
                .sendAsync(
                        HttpRequest.newBuilder(URI.create("http://" + node.httpAddress() + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }

    static double metric(Coordinator node, String series) {
        return get(node, "/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findAny()
                .orElseThrow(() -> new AssertionError("no series " + series));
    }

    /** The Raft group's folder {@code sm} or {@code current}. */
    public static Path raftFolder(Path dataDir, String name) {
        return dataDir.resolve("raft/68656164-6761-7465-0000-000000000001").resolve(name);
    }

    public static List<String> names(Path folder) {
        return Stream.of(folder.toFile().list()).sorted().toList();
    }

    static boolean logStartsAtZero(Path dataDir) {
        return names(raftFolder(dataDir, "current")).stream().anyMatch(name -> name.matches("log_(0-.*|inprogress_0)"));
    }

    private static final class Http {
        static final HttpClient CLIENT =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }
}
