package io.headgate.chaos.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.Network;

/** A container for each server, all on one Docker network of their own. */
public final class ContainerHosts extends Hosts {
    /** Set by {@code .ci/containers}: an image with a JRE, nftables and libfaketime. */
    public static final String BASE_IMAGE = System.getProperty("containers.base", "");

    /** The script removes whatever has this label, should the tests be interrupted. */
    public static final String RUN = System.getProperty("containers.run", "headgate-test");

    static final Map<String, String> LABELS = Map.of("io.headgate.test", RUN);

    private final Network network = Network.builder()
            .createNetworkCmdModifier(create -> create.withLabels(LABELS))
            .build();
    private final List<ContainerHost> hosts = new ArrayList<>();

    @Override
    Host create(String name) {
        ContainerHost host = new ContainerHost(network);
        hosts.add(host);
        return host;
    }

    @Override
    boolean haveOwnNetwork() {
        return true;
    }

    @Override
    public void close() {
        hosts.forEach(ContainerHost::remove);
        network.close();
    }
}
