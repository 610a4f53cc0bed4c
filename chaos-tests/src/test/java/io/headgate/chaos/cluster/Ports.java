package io.headgate.chaos.cluster;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Free loopback ports, from below the range that the system hands out. One from that range could be given to some
 * other socket before its server has started, or while it is dead.
 */
final class Ports {
    private static final int FIRST = 20_000;
    private static final int LAST = 32_000;

    private int next = ThreadLocalRandom.current().nextInt(FIRST, LAST - 1_000);

    static String address(int port) {
        return "127.0.0.1:" + port;
    }

    int take() throws IOException {
        while (true) {
            try (ServerSocket probe = new ServerSocket(next++, 0, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (BindException inUse) {
                if (next > LAST) {
                    throw inUse;
                }
            }
        }
    }
}
