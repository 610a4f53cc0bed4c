package io.headgate.coordinator;

import io.headgate.coordinator.http.AdminApi;
import io.headgate.coordinator.raft.RaftNode;
import io.headgate.coordinator.raft.RaftSettings;
import io.headgate.coordinator.rpc.Doorway;
import io.headgate.coordinator.rpc.Services;
import io.headgate.coordinator.storage.DataFolder;
import io.headgate.model.Endpoint;
import io.headgate.serving.Caps;
import io.headgate.serving.Expiry;
import io.headgate.serving.HttpListener;
import io.headgate.serving.Port;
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
    private final HttpListener http;
    private final Deque<Runnable> closers;

    private Coordinator(CoordinatorConfig config, Tuning tuning, Deque<Runnable> closers) {
        this.closers = closers;
        config.check();
        DataFolder folder = DataFolder.inspect(config.dataDir(), config.id());
        closers.push(folder::close);
        folder.checkNotRestoring();

        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        closers.push(registry::close);
        Doorway listenDoor = new Doorway("grpc", config.listenPort(), tuning.caps());
        closers.push(listenDoor::close);
        Port raftPort = config.raftPort(config.id());
        Doorway raftDoor = new Doorway("raft", raftPort, tuning.caps());
        closers.push(raftDoor::close);
        RaftSettings raft = new RaftSettings(
                config.id(),
                config.peers(),
                config.joins(),
                tuning.foundingGrace(),
                raftPort.tls(),
                tuning.snapshotEveryEntries(),
                tuning.snapshotEveryBytes(),
                tuning.logSegmentBytes());
        node = new RaftNode(raft, folder, registry, tuning.halt());
        closers.push(node::close);

        // Every port is tried before the folder is written to.
        checkFree(raft.address());
        Services services = new Services(node, tuning.caps(), registry);
        closers.push(services::close);
        AdminApi api = new AdminApi(services);
        closers.push(api::close);
        HttpListener.Builder options = HttpListener.on(config.httpPort(), registry)
                .scrapers(credential -> node.identifyLocally(credential).isPresent())
                .caps(Caps.DEFAULT.withMaxBodyBytes(AdminApi.MAX_BODY_BYTES))
                .healthy(node::isHealthy)
                .ready(node::isReady);
        api.routes().forEach(options::route);
        http = options.start();
        closers.push(http::close);
        listenAddress = services.listen(listenDoor);
        Expiry.report(config.security().tls(), registry);

        node.checkPeers();
        folder.claim();
        node.start(services.forPeers(raftDoor), services::followLeader);
        // The first to run, while everything still serves.
        closers.push(node::handOver);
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
        return http.address();
    }

    public String httpUrl() {
        return http.url();
    }

    /** Whether it can serve agents now, as the leader or by forwarding to one. */
    public boolean isReady() {
        return node.isReady();
    }

    /** A leader hands over first. */
    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    /** Ratis binds its port only after it has written to the folder. */
    private static void checkFree(Endpoint address) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address.socketAddress());
        } catch (IOException e) {
            throw Transport.cannotListen(address, e);
        }
    }
}
