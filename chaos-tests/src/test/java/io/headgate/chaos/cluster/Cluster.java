package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Coordinators, and one agent in each of three regions. Only the test's thread changes it; any may call the APIs. */
public final class Cluster implements AutoCloseable {
    public static final List<String> REGIONS = List.of("us", "eu", "ap");

    private final Path folder;
    private final Hosts hosts;
    private final Map<String, Server> servers = new LinkedHashMap<>();
    private final List<String> coordinators;
    private final List<String> members;

    /** The leader as {@code cluster status} names it. */
    public record Leadership(String leader, long epoch) {}

    /**
     * The folder gets the logs, and nothing that the product did not write.
     *
     * @param spares hosts that the agents know of, for coordinators that may join later
     */
    public Cluster(Path folder, Hosts hosts, int size, int spares) {
        this.folder = folder;
        this.hosts = hosts;
        coordinators =
                IntStream.rangeClosed(1, size + spares).mapToObj(n -> "c" + n).toList();
        members = new CopyOnWriteArrayList<>(coordinators.subList(0, size));
    }

    /** Starts every process and applies the policies. Close the cluster even if this fails. */
    public void start(Path policyFile) throws IOException, InterruptedException {
        Files.createDirectories(logs());
        for (String name :
                Stream.concat(coordinators.stream(), REGIONS.stream()).toList()) {
            servers.put(name, new Server(hosts.create(name), logs().resolve(name + ".log")));
        }
        for (String id : members) {
            startCoordinator(id, members);
        }
        for (String region : REGIONS) {
            StringJoiner routes = new StringJoiner(",");
            for (String id : coordinators) {
                routes.add(host(region).routeTo(host(id)));
            }
            launch(region, List.of("agent", "--region=" + region, "--coordinators=" + routes), "http");
        }
        members.forEach(id -> server(id).awaitReady());
        operator().run("policy", "apply", "-f", policyFile.toString());
        REGIONS.forEach(region -> server(region).awaitReady());
    }

    /** The coordinators that vote. */
    public List<String> members() {
        return List.copyOf(members);
    }

    /** The members and the agents. */
    public List<String> servers() {
        return Stream.concat(members.stream(), REGIONS.stream()).toList();
    }

    /** Asks a member, so all must be up. */
    public Leadership leadership() {
        JsonNode status = await("a leader")
                .atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .until(() -> api(members.get(0)).get("/v1/cluster").body(), body -> body.hasNonNull("leader"));
        return new Leadership(
                status.get("leader").asText(), status.required("epoch").asLong());
    }

    /** The command line, with no delay between it and the coordinators. */
    public Operator operator() {
        return new Operator(
                members.stream()
                        .map(id -> Ports.address(host(id).loopbackPort(Port.LISTEN)))
                        .collect(Collectors.joining(",")),
                logs());
    }

    /** A server's HTTP port, with no delay. */
    public Api api(String server) {
        return new Api(host(server).loopbackPort(Port.HTTP));
    }

    /** A local coordinator's HTTP port as an operator in the first region reaches it, a round trip away. */
    public Api distantApi(String coordinator) throws IOException {
        return new Api(local(REGIONS.get(0)).link().proxyTo(host(coordinator).loopbackPort(Port.HTTP)));
    }

    public Map<String, InetSocketAddress> agentAddresses() {
        Map<String, InetSocketAddress> addresses = new LinkedHashMap<>();
        REGIONS.forEach(region -> addresses.put(
                region,
                new InetSocketAddress(
                        InetAddress.getLoopbackAddress(), host(region).loopbackPort(Port.HTTP))));
        return addresses;
    }

    /** Of a local coordinator. */
    public Path dataFolder(String id) {
        return Path.of(local(id).dataFolder());
    }

    /** Of a local server. */
    public long pid(String server) {
        return local(server).pid();
    }

    public Path logs() {
        return folder.resolve("logs");
    }

    /** The value of the one series of that name and label on a server's metrics page. */
    public double metric(String server, String name, String label) throws IOException {
        List<String> series = server(server)
                .get("/metrics")
                .lines()
                .filter(line -> line.matches(name + "[{ ].*") && line.contains(label))
                .toList();
        assertThat(series).as("%s with %s in %s", name, label, server).hasSize(1);
        return Double.parseDouble(series.get(0).substring(series.get(0).lastIndexOf(' ')));
    }

    /** Saves every server's metrics page beside its log, and so fails if a server has died. */
    public void saveMetrics() throws IOException {
        for (String name : servers()) {
            server(name).assertRunning();
            Files.writeString(logs().resolve(name + ".metrics"), server(name).get("/metrics"));
        }
    }

    @Override
    public void close() throws Exception {
        try (hosts) {
            servers.values().forEach(Server::kill);
        }
    }

    /** Starts a spare on an empty folder, and has the operator add it. */
    String addSpare() throws IOException, InterruptedException {
        String id = coordinators.stream()
                .filter(each -> !members.contains(each))
                .findFirst()
                .orElseThrow();
        startCoordinator(id, Stream.concat(members.stream(), Stream.of(id)).toList(), "--join");
        server(id).awaitLogged("waiting to be added");
        operator().run("cluster", "add", id + "=" + host(id).address(Port.RAFT));
        members.add(id);
        return id;
    }

    void remove(String id) throws IOException, InterruptedException {
        operator().run("cluster", "remove", id);
        members.remove(id);
    }

    Server server(String name) {
        return servers.get(name);
    }

    Host host(String name) {
        return server(name).host();
    }

    private LocalHosts.Local local(String name) {
        return (LocalHosts.Local) host(name);
    }

    private void startCoordinator(String id, List<String> peers, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "coordinator",
                "--id=" + id,
                peers.stream()
                        .map(peer -> peer + "=" + host(peer).address(Port.RAFT))
                        .collect(Collectors.joining(",", "--peers=", "")),
                "--listen=" + host(id).address(Port.LISTEN),
                "--data-dir=" + host(id).dataFolder()));
        command.addAll(List.of(options));
        launch(id, command, "http", "listen", "peer");
    }

    private void launch(String name, List<String> command, String... listeners) throws IOException {
        List<String> arguments = new ArrayList<>(command);
        arguments.add("--http=" + host(name).address(Port.HTTP));
        if (hosts.haveOwnNetwork()) {
            Stream.of(listeners).forEach(listener -> arguments.add("--trust-" + listener + "-network"));
        }
        server(name).start(arguments);
    }
}
