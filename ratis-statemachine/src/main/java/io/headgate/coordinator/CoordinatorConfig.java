package io.headgate.coordinator;

import io.headgate.coordinator.raft.RaftSettings;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.serving.Port;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What an operator gives a coordinator. Port zero picks a free port for {@code listen}, {@code http} and the only
 * peer of a one-node cluster.
 *
 * @param peers Raft addresses, this node's included, as it dials them. On a first start they are also the members
 * @param listen gRPC, for agents and operator commands
 * @param http the admin API, health, readiness and metrics
 * @param joins whether it enters a cluster that exists, and never founds one
 */
public record CoordinatorConfig(
        String id,
        Map<String, Endpoint> peers,
        Endpoint listen,
        Endpoint http,
        Path dataDir,
        Security security,
        boolean joins) {

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    public CoordinatorConfig {
        peers = Collections.unmodifiableMap(new TreeMap<>(peers));
    }

    public CoordinatorConfig(
            String id, Map<String, Endpoint> peers, Endpoint listen, Endpoint http, Path dataDir, Security security) {
        this(id, peers, listen, http, dataDir, security, false);
    }

    /** Throws {@link IllegalArgumentException} unless a coordinator may have this id. */
    public static String checkedId(String id) {
        if (!ID.matcher(id).matches()) {
            throw new IllegalArgumentException(
                    "a coordinator's id has 1 to 63 letters, digits or . _ - and starts with a letter or digit");
        }
        return id;
    }

    /** A coordinator on loopback that asks for no credentials. */
    public CoordinatorConfig(String id, Map<String, Endpoint> peers, Endpoint listen, Endpoint http, Path dataDir) {
        this(id, peers, listen, http, dataDir, Security.NONE);
    }

    Port listenPort() {
        return Port.of(listen, security.tls(), security.trustsListen(), "--trust-listen-network");
    }

    Port httpPort() {
        return Port.of(http, security.tls(), security.trustsHttp(), "--trust-http-network");
    }

    Port raftPort(String peer) {
        return Port.of(
                Objects.requireNonNull(peers.get(peer)),
                security.tls(),
                security.trustsPeers(),
                "--trust-peer-network");
    }

    /** Throws {@link StartupException} unless the parts fit together. */
    void check() {
        require(
                joins || peers.size() <= RaftSettings.MAX_MEMBERS,
                "--peers names " + peers.size() + " coordinators, and a cluster has at most "
                        + RaftSettings.MAX_MEMBERS);
        try {
            Stream.concat(Stream.of(id), peers.keySet().stream()).forEach(CoordinatorConfig::checkedId);
        } catch (IllegalArgumentException e) {
            throw new StartupException("--id and --peers: " + e.getMessage(), e);
        }
        require(!joins || peers.size() > 1, "with --join, --peers must also name a member of the cluster");
        require(
                peers.containsKey(id),
                "--id " + id + " is not in --peers, which names " + String.join(", ", peers.keySet()));
        if (security.tls() != null) {
            security.tls().checkIsCoordinator();
        }
        Map<InetSocketAddress, String> uses = new HashMap<>();
        peers.forEach((peer, address) -> {
            require(
                    address.port() != 0 || peers.size() == 1,
                    "--peers gives " + peer + " port 0, where the others could not find it");
            reserve(uses, raftPort(peer), peer + " in --peers");
        });
        reserve(uses, listenPort(), "--listen");
        reserve(uses, httpPort(), "--http");
    }

    private static void reserve(Map<InetSocketAddress, String> uses, Port port, String use) {
        Endpoint address = port.address();
        // Another member's name need not resolve until that member starts.
        String other = uses.put(new InetSocketAddress(address.host(), address.port()), use);
        require(other == null || address.port() == 0, address + " is given to both " + other + " and " + use);
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new StartupException(problem);
        }
    }
}
