package io.headgate.coordinator;

import static io.headgate.coordinator.Fixtures.ANY_PORT;
import static io.headgate.coordinator.Fixtures.admin;
import static io.headgate.coordinator.Fixtures.eventually;
import static io.headgate.coordinator.Fixtures.freePort;
import static org.assertj.core.api.Assertions.assertThat;

import io.headgate.model.Endpoint;
import io.headgate.protocol.AdminClient;
import io.headgate.protocol.Dialer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.ratis.util.FileUtils;

/** Three coordinators in this JVM. Each has its own list of peers, and reaches the others through {@link Wire}s. */
final class Cluster implements AutoCloseable {
    static final List<String> IDS = List.of("c1", "c2", "c3");

    private final Map<String, CoordinatorConfig> configs = new HashMap<>();
    private final Map<String, Coordinator> running = new TreeMap<>();
    private final Map<List<String>, Wire> wires = new HashMap<>();
    private final List<String> halts = new CopyOnWriteArrayList<>();
    private final Tuning tuning;
    private final Dialer operator;
    private final Function<String, Security> security;
    private boolean haltExpected;

    Cluster(Path folder, Function<Consumer<String>, Tuning> tuning) throws IOException {
        this(folder, tuning, id -> Security.NONE, Dialer.PLAIN);
    }

    Cluster(
            Path folder,
            Function<Consumer<String>, Tuning> tuning,
            Function<String, Security> security,
            Dialer operator)
            throws IOException {
        this.operator = operator;
        this.security = security;
        this.tuning = tuning.apply(halts::add);
        Map<String, Endpoint> raft = IDS.stream().collect(Collectors.toMap(id -> id, id -> freePort()));
        for (String id : IDS) {
            Map<String, Endpoint> peers = new HashMap<>(raft);
            for (String other : others(id)) {
                Wire wire = new Wire(raft.get(other));
                wires.put(List.of(id, other), wire);
                peers.put(other, wire.address());
            }
            configs.put(
                    id, new CoordinatorConfig(id, peers, ANY_PORT, ANY_PORT, folder.resolve(id), security.apply(id)));
        }
        IDS.forEach(this::start);
    }

    static List<String> others(String id) {
        return IDS.stream().filter(other -> !other.equals(id)).toList();
    }

    Coordinator node(String id) {
        return running.get(id);
    }

    Path folder(String id) {
        return configs.get(id).dataDir();
    }

    Endpoint raftAddress(String id) {
        return configs.get(id).peers().get(id);
    }

    void start(String id) {
        running.put(id, Coordinator.start(configs.get(id), tuning));
    }

    void stop(String id) {
        running.remove(id).close();
    }

    /** Starts a node that the others' {@code --peers} do not name, and that knows only of {@code via}. */
    Endpoint startJoiner(String id, String via) {
        Endpoint address = freePort();
        configs.put(
                id,
                new CoordinatorConfig(
                        id,
                        Map.of(id, address, via, raftAddress(via)),
                        ANY_PORT,
                        ANY_PORT,
                        folder(via).resolveSibling(id),
                        security.apply(id),
                        true));
        start(id);
        return address;
    }

    void wipe(String id) throws IOException {
        stop(id);
        FileUtils.deleteFully(folder(id));
    }

    <T> T ask(String id, Function<AdminClient, T> call) {
        try (AdminClient admin = new AdminClient(List.of(node(id).listenAddress()), Fixtures.PATIENCE, operator)) {
            return call.apply(admin);
        }
    }

    /** The leader, once every running node is ready. */
    String leader() {
        eventually().until(() -> running.values().stream().allMatch(Coordinator::isReady));
        return ask(running.keySet().iterator().next(), AdminClient::clusterStatus)
                .leader();
    }

    void awaitHalt(String words) {
        haltExpected = true;
        eventually().untilAsserted(() -> assertThat(halts).anyMatch(halt -> halt.contains(words)));
    }

    void isolate(String id) {
        wires.forEach((ends, wire) -> {
            if (ends.contains(id)) {
                wire.cut();
            }
        });
    }

    void cut(String one, String other) {
        wires.get(List.of(one, other)).cut();
        wires.get(List.of(other, one)).cut();
    }

    void strand(String from, String to) {
        wires.get(List.of(from, to)).strand();
    }

    void heal() {
        wires.values().forEach(Wire::heal);
    }

    @Override
    public void close() throws IOException {
        for (Wire wire : wires.values()) {
            wire.close();
        }
        Fixtures.closeAll(running.values());
        if (!haltExpected) {
            assertThat(halts).isEmpty();
        }
    }
}
