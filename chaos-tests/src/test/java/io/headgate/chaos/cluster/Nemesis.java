package io.headgate.chaos.cluster;

import io.headgate.chaos.history.Pause;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What can be done to a cluster, and undone. Methods that return a time give {@link System#nanoTime} from just after
 * the fault took hold. Partitions among coordinators, clocks and disks need containers.
 */
public final class Nemesis {
    private final Cluster cluster;
    private final Set<String> down = new LinkedHashSet<>();
    private final Set<String> fullDisks = new HashSet<>();
    private final Map<String, Long> pausedSince = new HashMap<>();
    private final List<Pause> pauses = new ArrayList<>();

    public Nemesis(Cluster cluster) {
        this.cluster = cluster;
    }

    /** SIGKILL: the process hands nothing over and flushes nothing. */
    public long kill(String server) {
        expectDown(server).kill();
        endPause(server);
        return System.nanoTime();
    }

    /** SIGTERM: an agent returns its leases, and a leader hands over. */
    public void stop(String server) {
        resume(server);
        expectDown(server).stop();
    }

    /** Starts a stopped server on its old ports and data, and waits until it is ready. */
    public void restart(String server) throws IOException {
        start(server);
        cluster.server(server).awaitReady();
    }

    /** Stops the server and starts it again. It waits only until it listens: one that is cut off never gets ready. */
    public void bounce(String server) throws IOException {
        stop(server);
        start(server);
        cluster.server(server).awaitListening();
    }

    /** SIGSTOP, until {@link #healAll}. The process's clocks run on. */
    public void pause(String server) {
        if (!down.contains(server) && !pausedSince.containsKey(server)) {
            cluster.server(server).signal("STOP");
            pausedSince.put(server, System.nanoTime());
        }
    }

    /** Silences the region's link to every coordinator. Clients still reach its agent. */
    public long cutOff(String region) {
        partition(region, cluster.members());
        return System.nanoTime();
    }

    public long heal(String region) {
        cluster.host(region).reconnect();
        return System.nanoTime();
    }

    /** Silences the network between the server and the others, both ways. */
    public void partition(String server, List<String> others) {
        cluster.host(server).cutOff(hosts(others));
    }

    /** The server loses that share of the packets that the senders send it. */
    public void dropInbound(String server, List<String> senders, int percent) {
        container(server).ignore(hosts(senders), percent);
    }

    /** Restarts the server on clocks that run at this speed, which it keeps until its next restart. */
    public void restartWithDrift(String server, double speed) throws IOException {
        container(server).driftNextProcess(speed);
        bounce(server);
    }

    /** Sets the wall clock, and not the monotonic one, this far from the truth. A drifting process ignores it. */
    public void setWallClock(String server, Duration offset) {
        container(server).setWallClock(offset);
    }

    /** Until {@link #healAll}. The coordinator may exit from now on. */
    public void fillDisk(String coordinator) {
        expectDown(coordinator);
        fullDisks.add(coordinator);
        container(coordinator).fillDisk();
    }

    /** Empty while the process runs. */
    public Optional<Integer> exitCode(String server) {
        return cluster.server(server).exitCode();
    }

    /** Starts a coordinator whose disk is still full, and leaves it to fail or to run. */
    public void startOnFullDisk(String coordinator) throws IOException {
        cluster.server(coordinator).start();
    }

    /** Kills the coordinator and deletes its data folder. */
    public void wipe(String coordinator) {
        kill(coordinator);
        container(coordinator).wipe();
    }

    /** Returns the new member. */
    public String addMember() throws IOException, InterruptedException {
        return cluster.addSpare();
    }

    /** Its host is wiped, and becomes the spare. */
    public void removeMember(String id) throws IOException, InterruptedException {
        expectDown(id);
        cluster.remove(id);
        wipe(id);
        down.remove(id);
    }

    /** Ends every fault but the clocks', and returns once every server listens. Fails if one died by itself. */
    public long healAll() throws IOException {
        resumeAll();
        for (String server : cluster.servers()) {
            cluster.host(server).reconnect();
            if (fullDisks.remove(server)) {
                kill(server);
                container(server).freeDisk();
            }
        }
        for (String server : List.copyOf(down)) {
            start(server);
        }
        cluster.servers().forEach(server -> cluster.server(server).awaitListening());
        return System.nanoTime();
    }

    public void resumeAll() {
        List.copyOf(pausedSince.keySet()).forEach(this::resume);
    }

    /** Those that have ended. */
    public List<Pause> pauses() {
        return List.copyOf(pauses);
    }

    private Server expectDown(String name) {
        Server server = cluster.server(name);
        if (down.add(name)) {
            server.assertRunning();
        }
        return server;
    }

    private void start(String server) throws IOException {
        cluster.server(server).start();
        down.remove(server);
    }

    private void resume(String server) {
        if (endPause(server)) {
            cluster.server(server).signal("CONT");
        }
    }

    private boolean endPause(String server) {
        Long since = pausedSince.remove(server);
        return since != null && pauses.add(new Pause(server, since, System.nanoTime()));
    }

    private List<Host> hosts(List<String> names) {
        return names.stream().map(cluster::host).toList();
    }

    private ContainerHost container(String server) {
        return (ContainerHost) cluster.host(server);
    }
}
