package io.headgate.coordinator;

import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.RaftSettings;
import io.headgate.coordinator.rpc.Services;
import io.headgate.coordinator.storage.DataFolder;
import io.headgate.model.Endpoint;
import io.headgate.serving.HttpListener;
import io.headgate.serving.Transport;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.ArrayDeque;
import java.util.Deque;

/** One running coordinator. A storage error or corruption halts the whole process. Any thread may call it. */
public final class Coordinator implements AutoCloseable {
    private final RaftNode node;
    private final Endpoint listenAddress;
    private final Endpoint httpAddress;
    private final Deque<Runnable> closers;

    private Coordinator(CoordinatorConfig config, Tuning tuning, Deque<Runnable> closers) {
        this.closers = closers;
        config.check();
        DataFolder folder =
                DataFolder.inspect(config.dataDir(), config.id(), config.peers().keySet());
        closers.push(folder::close);

        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        closers.push(registry::close);
        RaftSettings raft = new RaftSettings(
                config.id(),
                config.peers(),
                tuning.snapshotEveryEntries(),
                tuning.snapshotEveryBytes(),
                tuning.logSegmentBytes());
        node = new RaftNode(raft, folder, registry, tuning.halt());
        closers.push(node::close);

        // Every port is tried before the folder is written to.
        checkFree(raft.address());
        HttpListener http = HttpListener.on(config.http(), registry)
                .healthy(node::isHealthy)
                .ready(node::isReady)
                .start();
        closers.push(http::close);
        httpAddress = http.address();
        Services services = new Services(node, config.peers(), tuning.caps(), registry);
        closers.push(services::close);
        listenAddress = services.listen(config.listen());

        node.checkPeers();
        folder.claim();
        node.start(services.forPeers(), services::followLeader);
    }

    /**
     * Recovers from the data folder and starts to serve. It does not wait for a leader: see {@link #isReady}.
     *
     * @throws StartupException if the configuration, a port or the data folder cannot be used
     */
    public static Coordinator start(CoordinatorConfig config) {
        return start(config, Tuning.DEFAULT);
    }

    static Coordinator start(CoordinatorConfig config, Tuning tuning) {
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new Coordinator(config, tuning, closers);
        } catch (RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    public Endpoint listenAddress() {
        return listenAddress;
    }

    public Endpoint httpAddress() {
        return httpAddress;
    }

    /** Whether it can serve agents now, as the leader or by forwarding to one. */
    public boolean isReady() {
        return node.isReady();
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    /** Ratis binds its port only after it has written to the folder. */
    private static void checkFree(Endpoint address) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address.loopbackAddress());
        } catch (IOException e) {
            throw Transport.cannotListen(address, e);
        }
    }
}
