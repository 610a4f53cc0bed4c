package io.headgate.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.PortBinding;
import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;

/** An idle container in which the server is started, with a firewall, a clock and a small disk of its own. */
final class ContainerHost implements Host {
    private static final Map<Port, Integer> PORTS = Map.of(Port.RAFT, 7461, Port.LISTEN, 7471, Port.HTTP, 7481);
    private static final String DISK_SIZE = "192m";

    /** Only the wall clock follows the file. Without either of the last two settings, the JVM spins or hangs. */
    private static final String STEPPABLE_CLOCK = "FAKETIME_TIMESTAMP_FILE=/clock FAKETIME_CACHE_DURATION=1"
            + " FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0";

    private final GenericContainer<?> container = new GenericContainer<>(ContainerHosts.BASE_IMAGE);
    private final String ip;
    private String nextClock = STEPPABLE_CLOCK;
    private String pid;
    private boolean filters;

    ContainerHost(Network network) {
        for (String entry : Splitter.on(File.pathSeparator).omitEmptyStrings().split(Program.CLASS_PATH)) {
            if (Files.exists(Path.of(entry))) {
                container.addFileSystemBind(entry, entry, BindMode.READ_ONLY);
            }
        }
        container
                .withNetwork(network)
                .withLabels(ContainerHosts.LABELS)
                .withTmpFs(Map.of("/disk", "exec,size=" + DISK_SIZE))
                .withExposedPorts(PORTS.get(Port.LISTEN), PORTS.get(Port.HTTP))
                .withCreateContainerCmdModifier(create -> create.getHostConfig()
                        .withCapAdd(Capability.NET_ADMIN)
                        // These listeners ask for no credentials.
                        .withPortBindings(Stream.of(Port.LISTEN, Port.HTTP)
                                .map(port -> PortBinding.parse("127.0.0.1::" + PORTS.get(port)))
                                .toList()))
                .withCommand("sleep", "infinity")
                .waitingFor(Wait.forSuccessfulCommand("echo +0 >/clock"))
                .start();
        ip = container
                .getContainerInfo()
                .getNetworkSettings()
                .getNetworks()
                .values()
                .iterator()
                .next()
                .getIpAddress();
    }

    @Override
    public String address(Port port) {
        return ip + ":" + PORTS.get(port);
    }

    @Override
    public int loopbackPort(Port port) {
        return container.getMappedPort(PORTS.get(port));
    }

    @Override
    public String routeTo(Host coordinator) {
        return coordinator.address(Port.LISTEN);
    }

    @Override
    public String dataFolder() {
        return "/disk/data";
    }

    @Override
    public CompletableFuture<Integer> start(List<String> arguments, Path log) {
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                "echo $$; exec env LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1) " + nextClock
                        + " java \"$@\"",
                "sh"));
        command.addAll(Program.javaArguments(List.of(), arguments));
        nextClock = STEPPABLE_CLOCK;
        String execution = container
                .getDockerClient()
                .execCreateCmd(container.getContainerId())
                .withAttachStdout(true)
                .withAttachStderr(true)
                .withCmd(command.toArray(String[]::new))
                .exec()
                .getId();
        Output output = container.getDockerClient().execStartCmd(execution).exec(new Output(log));
        pid = output.firstLine.orTimeout(1, TimeUnit.MINUTES).join();
        return output.ended.thenApply(nothing -> await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .until(
                        () -> container
                                .getDockerClient()
                                .inspectExecCmd(execution)
                                .exec(),
                        state -> !state.isRunning())
                .getExitCodeLong()
                .intValue());
    }

    @Override
    public void signal(String name) {
        // A process that has just exited by itself needs no killing.
        shell("kill -%s %s || [ ! -e /proc/%<s ]".formatted(name, pid));
    }

    @Override
    public void cutOff(List<Host> others) {
        drop("input", "ip saddr " + addressesOf(others), "output", "ip daddr " + addressesOf(others));
    }

    /** Drops that share of the packets that come from the others. What this host sends still arrives. */
    void ignore(List<Host> others, int percent) {
        drop("input", "ip saddr " + addressesOf(others) + " numgen random mod 100 <= " + (percent - 1));
    }

    @Override
    public void reconnect() {
        if (filters) {
            shell("nft delete table ip faults");
            filters = false;
        }
    }

    /** Both clocks of the next process, and only that one, run at this speed. Its wall clock is hours wrong too. */
    void driftNextProcess(double speed) {
        nextClock = "FAKETIME='+3h x" + speed + "'";
    }

    void setWallClock(Duration offset) {
        shell(String.format(Locale.ROOT, "echo %+d >/clock.next && mv /clock.next /clock", offset.toSeconds()));
    }

    void fillDisk() {
        shell("! head -c " + DISK_SIZE + " /dev/zero >/disk/filler");
    }

    void freeDisk() {
        shell("rm /disk/filler");
    }

    void wipe() {
        shell("rm -r " + dataFolder());
    }

    void remove() {
        container.stop();
    }

    private void drop(String... hooksAndMatches) {
        StringBuilder rules = new StringBuilder("add table ip faults; ");
        for (int i = 0; i < hooksAndMatches.length; i += 2) {
            rules.append("add chain ip faults %s { type filter hook %<s priority 0; }; add rule ip faults %<s %s drop; "
                    .formatted(hooksAndMatches[i], hooksAndMatches[i + 1]));
        }
        shell("nft '" + rules + "'");
        filters = true;
    }

    private static String addressesOf(List<Host> hosts) {
        return hosts.stream().map(host -> ((ContainerHost) host).ip).collect(Collectors.joining(", ", "{ ", " }"));
    }

    private void shell(String script) {
        try {
            ExecResult result = container.execInContainer("sh", "-c", script);
            assertThat(result.getExitCode())
                    .as("%s: %s", script, result.getStderr())
                    .isZero();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(script, e);
        }
    }

    /** Takes the process id from the first line, and appends the rest to the log. Docker's thread calls it. */
    private static final class Output extends ResultCallback.Adapter<Frame> {
        final CompletableFuture<String> firstLine = new CompletableFuture<>();
        final CompletableFuture<Void> ended = new CompletableFuture<>();
        private final Path log;

        Output(Path log) {
            this.log = log;
        }

        @Override
        public void onNext(Frame frame) {
            String text = new String(frame.getPayload(), StandardCharsets.UTF_8);
            if (!firstLine.isDone()) {
                firstLine.complete(text.substring(0, text.indexOf('\n')));
                text = text.substring(text.indexOf('\n') + 1);
            }
            try {
                Files.writeString(log, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void onError(Throwable failure) {
            ended.completeExceptionally(failure);
        }

        @Override
        public void onComplete() {
            ended.complete(null);
        }
    }
}
