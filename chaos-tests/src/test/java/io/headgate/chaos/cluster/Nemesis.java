package io.headgate.chaos.cluster;

import java.io.IOException;

/** The faults. Those that return a time give {@link System#nanoTime} from just after the fault took hold. */
public final class Nemesis {
    private final LocalCluster cluster;

    public Nemesis(LocalCluster cluster) {
        this.cluster = cluster;
    }

    /** SIGKILL: the process hands nothing over and flushes nothing. */
    public long kill(String server) {
        cluster.server(server).kill();
        return System.nanoTime();
    }

    /** SIGTERM: an agent returns its leases. */
    public void stop(String server) {
        cluster.server(server).stop();
    }

    /** Starts a stopped server on its old ports and data, and waits until it is ready. */
    public void restart(String server) throws IOException {
        cluster.server(server).start();
        cluster.server(server).awaitReady();
    }

    /** Silences the region's link to every coordinator. Clients still reach its agent. */
    public long cutOff(String region) {
        cluster.link(region).cut();
        return System.nanoTime();
    }

    public long heal(String region) {
        cluster.link(region).heal();
        return System.nanoTime();
    }
}
