package io.headgate.chaos.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Processes on loopback. The coordinators are beside each other, and each agent is a round trip of 80 ms from them. */
public final class LocalHosts extends Hosts {
    public static final Duration ROUND_TRIP = Duration.ofMillis(80);

    private final Path folder;
    private final List<String> jvmOptions;
    private final Ports ports = new Ports();
    private final List<WanLink> links = new ArrayList<>();

    public LocalHosts(Path folder, List<String> jvmOptions) {
        this.folder = folder;
        this.jvmOptions = jvmOptions;
    }

    @Override
    Host create(String name) throws IOException {
        return new Local(name);
    }

    @Override
    boolean haveOwnNetwork() {
        return false;
    }

    @Override
    public void close() throws Exception {
        for (WanLink link : links) {
            link.close();
        }
    }

    final class Local implements Host {
        private final String name;
        private final List<Integer> taken = List.of(ports.take(), ports.take(), ports.take());
        private final WanLink link = new WanLink(ROUND_TRIP.dividedBy(2));
        private Process process;

        private Local(String name) throws IOException {
            this.name = name;
            links.add(link);
        }

        @Override
        public String address(Port port) {
            return Ports.address(loopbackPort(port));
        }

        @Override
        public int loopbackPort(Port port) {
            return taken.get(List.of(Port.values()).indexOf(port));
        }

        @Override
        public String routeTo(Host coordinator) throws IOException {
            return Ports.address(link.proxyTo(coordinator.loopbackPort(Port.LISTEN)));
        }

        @Override
        public String dataFolder() {
            return folder.resolve("data").resolve(name).toString();
        }

        @Override
        public CompletableFuture<Integer> start(List<String> arguments, Path log) throws IOException {
            process = Program.start(jvmOptions, arguments, log, log);
            return process.onExit().thenApply(Process::exitValue);
        }

        @Override
        public void signal(String signal) {
            if (signal.equals("KILL")) {
                // With no shell to start first, the time of death is exact.
                process.destroyForcibly();
            } else {
                Shell.run("sh", "-c", "kill -" + signal + " " + pid());
            }
        }

        /** Only an agent's traffic passes through the link. */
        @Override
        public void cutOff(List<Host> coordinators) {
            link.cut();
        }

        @Override
        public void reconnect() {
            link.heal();
        }

        WanLink link() {
            return link;
        }

        long pid() {
            return process.pid();
        }
    }
}
