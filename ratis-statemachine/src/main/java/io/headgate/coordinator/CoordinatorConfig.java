package io.headgate.coordinator;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What an operator gives a coordinator. Port zero picks a free port for {@code listen}, {@code http} and the only
 * peer of a one-node cluster.
 *
 * @param peers the Raft address of every member, this one included, as this node dials it
 * @param listen gRPC, for agents and operator commands
 * @param http health, readiness and metrics
 */
public record CoordinatorConfig(String id, Map<String, Endpoint> peers, Endpoint listen, Endpoint http, Path dataDir) {
    public static final int MAX_PEERS = 5;

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    public CoordinatorConfig {
        peers = Collections.unmodifiableMap(new TreeMap<>(peers));
    }

    /** Throws {@link StartupException} unless the parts fit together. */
    void check() {
        require(
                peers.size() <= MAX_PEERS,
                "--peers names " + peers.size() + " coordinators, and a cluster has at most " + MAX_PEERS);
        require(
                Stream.concat(Stream.of(id), peers.keySet().stream()).allMatch(ID.asMatchPredicate()),
                "a coordinator's id, in --id and --peers, has 1 to 63 letters, digits or . _ - and starts with a letter or digit");
        require(
                peers.containsKey(id),
                "--id " + id + " is not in --peers, which names " + String.join(", ", peers.keySet()));
        Map<InetSocketAddress, String> uses = new HashMap<>();
        peers.forEach((peer, address) -> {
            require(
                    address.port() != 0 || peers.size() == 1,
                    "--peers gives " + peer + " port 0, where the others could not find it");
            reserve(uses, address, peer + " in --peers");
        });
        reserve(uses, listen, "--listen");
        reserve(uses, http, "--http");
    }

    private static void reserve(Map<InetSocketAddress, String> uses, Endpoint address, String use) {
        String other = uses.put(address.loopbackAddress(), use);
        require(other == null || address.port() == 0, address + " is given to both " + other + " and " + use);
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new StartupException(problem);
        }
    }
}
