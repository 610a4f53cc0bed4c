package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Three coordinator processes beside each other, and one agent process in each of three regions, each a round trip of
 * 80 ms from them. Only the test's thread uses it.
 */
public final class LocalCluster implements AutoCloseable {
    public static final List<String> REGIONS = List.of("us", "eu", "ap");
    public static final Duration ROUND_TRIP = Duration.ofMillis(80);

    public static final List<String> COORDINATORS = List.of("c1", "c2", "c3");

    private final Path folder;
    private final Ports ports = new Ports();
    private final List<Integer> listenPorts = new ArrayList<>();
    private final Map<String, Server> servers = new LinkedHashMap<>();
    private final Map<String, WanLink> links = new LinkedHashMap<>();

    /** The folder gets the data folders and the logs, and nothing that the product did not write. */
    public LocalCluster(Path folder) {
        this.folder = folder;
    }

    /** Starts every process and applies the policies. Close the cluster even if this fails. */
    public void start(Path policyFile) throws IOException, InterruptedException {
        Files.createDirectories(logs());
        StringJoiner peers = new StringJoiner(",");
        for (String id : COORDINATORS) {
            peers.add(id + "=" + Ports.address(ports.take()));
        }
        for (String id : COORDINATORS) {
            int listenPort = ports.take();
            listenPorts.add(listenPort);
            launch(
                    id,
                    "coordinator",
                    "--id",
                    id,
                    "--peers",
                    peers.toString(),
                    "--listen",
                    Ports.address(listenPort),
                    "--data-dir",
                    dataFolder(id).toString());
        }
        for (String region : REGIONS) {
            WanLink link = new WanLink(ROUND_TRIP.dividedBy(2));
            links.put(region, link);
            StringJoiner proxies = new StringJoiner(",");
            for (int port : listenPorts) {
                proxies.add(Ports.address(link.proxyTo(port)));
            }
            launch(region, "agent", "--region", region, "--coordinators", proxies.toString());
        }
        COORDINATORS.forEach(id -> server(id).awaitReady());
        operator().run("policy", "apply", "-f", policyFile.toString());
        REGIONS.forEach(region -> server(region).awaitReady());
    }

    /** The command line, with no delay between it and the coordinators. */
    public Operator operator() {
        return new Operator(
                String.join(",", listenPorts.stream().map(Ports::address).toList()), logs());
    }

    /** A server's HTTP port, with no delay. */
    public Api api(String server) {
        return new Api(server(server).httpAddress().getPort(), null);
    }

    /** A coordinator's HTTP port as an operator in the first region reaches it, a round trip away. */
    public Api distantApi(String coordinator) throws IOException {
        return new Api(
                link(REGIONS.get(0)).proxyTo(server(coordinator).httpAddress().getPort()), null);
    }

    public Map<String, InetSocketAddress> agentAddresses() {
        Map<String, InetSocketAddress> addresses = new LinkedHashMap<>();
        REGIONS.forEach(region -> addresses.put(region, server(region).httpAddress()));
        return addresses;
    }

    public List<Path> dataFolders() {
        return COORDINATORS.stream().map(this::dataFolder).toList();
    }

    public Path logs() {
        return folder.resolve("logs");
    }

    /** The value of the one series of that name and label on a server's metrics page. */
    public double metric(String server, String name, String label) throws IOException {
        List<String> series = server(server)
                .get("/metrics")
                .lines()
                .filter(line -> line.startsWith(name + "{") && line.contains(label))
                .toList();
        assertThat(series).as("%s with %s in %s", name, label, server).hasSize(1);
        return Double.parseDouble(series.get(0).substring(series.get(0).lastIndexOf(' ')));
    }

    /** Saves every server's metrics page beside its log, and so fails if a server has died. */
    public void saveMetrics() throws IOException {
        for (Map.Entry<String, Server> server : servers.entrySet()) {
            server.getValue().assertRunning();
            Files.writeString(
                    logs().resolve(server.getKey() + ".metrics"),
                    server.getValue().get("/metrics"));
        }
    }

    @Override
    public void close() throws Exception {
        servers.values().forEach(Server::kill);
        for (WanLink link : links.values()) {
            link.close();
        }
    }

    Server server(String name) {
        return servers.get(name);
    }

    WanLink link(String region) {
        return links.get(region);
    }

    private Path dataFolder(String id) {
        return folder.resolve("data").resolve(id);
    }

    private void launch(String name, String... command) throws IOException {
        int httpPort = ports.take();
        List<String> arguments = new ArrayList<>(List.of(command));
        arguments.addAll(List.of("--http", Ports.address(httpPort)));
        servers.put(name, new Server(arguments, httpPort, logs().resolve(name + ".log")));
    }
}
