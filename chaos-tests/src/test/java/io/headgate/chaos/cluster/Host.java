package io.headgate.chaos.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where one server runs. It outlives the process, so addresses, data and network faults last through a restart. */
interface Host {
    /** The address that the server listens on. */
    String address(Port port);

    /** The loopback port at which the test reaches that address. */
    int loopbackPort(Port port);

    /** The address at which an agent on this host dials the coordinator. */
    String routeTo(Host coordinator) throws IOException;

    String dataFolder();

    /** Starts {@code headgate}. The result is its exit code. */
    CompletableFuture<Integer> start(List<String> arguments, Path log) throws IOException;

    /** Sends the process a signal, such as {@code KILL}. */
    void signal(String name);

    /** Silences the network to and from the others. Clients still reach the server. */
    void cutOff(List<Host> others);

    /** Ends this host's network faults. */
    void reconnect();
}
