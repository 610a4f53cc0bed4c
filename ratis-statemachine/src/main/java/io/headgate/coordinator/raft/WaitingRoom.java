package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.protocol.PeerReport;
import io.headgate.serving.Transport;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where a node with a blank folder stays until its {@link Admission} is decided. It answers its peers on the Raft
 * port, since those that are blank too wait to hear from it. One thread waits; any may close it.
 */
final class WaitingRoom implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WaitingRoom.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 500;

    /** A peer that is starting at the same time is not worth a line in the log. */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Peers peers;
    private final Admission admission;
    private final Server server;

    WaitingRoom(
            RaftSettings settings,
            Admission admission,
            Peers peers,
            PeerLinks links,
            GrpcServices.Customizer services) {
        this.peers = peers;
        this.admission = admission;
        List<PeerReport.Peer> founders = Peers.listed(settings.peers());
        NettyServerBuilder builder = links.serverOn(settings.address())
                .addService(Peers.service(() -> new PeerReport(
                        settings.id(),
                        "",
                        admission.stage(),
                        false,
                        0,
                        RaftLog.INVALID_LOG_INDEX,
                        founders,
                        PeerReport.Digest.NONE)));
        try {
            server = services.customize(builder, EnumSet.of(GrpcServices.Type.SERVER))
                    .build()
                    .start();
        } catch (IOException e) {
            throw Transport.cannotListen(settings.address(), e);
        }
    }

    /** Runs {@code meanwhile} after each round. Returns null if it was closed first. */
    Admission.@Nullable Verdict await(Runnable meanwhile) throws InterruptedException {
        long since = System.nanoTime();
        String logged = "";
        for (long pause = FIRST_PAUSE_MILLIS;
                !server.isShutdown();
                pause = Math.min(pause + pause / 10, LONGEST_PAUSE_MILLIS)) {
            Map<String, PeerReport> reports = peers.poll(peers.known().keySet());
            // Its --peers may name few of today's members.
            reports.values().stream()
                    .filter(report -> report.stage() == PeerReport.Stage.VOTING)
                    .flatMap(report -> report.members().stream())
                    .forEach(member -> peers.learn(member.id(), member.address()));
            Admission.Verdict verdict = admission.judge(reports, System.nanoTime());
            if (!(verdict instanceof Admission.Wait wait)) {
                return verdict;
            }
            if (System.nanoTime() - since > QUIET_NANOS && !wait.reason().equals(logged)) {
                logged = wait.reason();
                LOG.warn("this coordinator's folder is empty, and it waits: {}", logged);
            }
            meanwhile.run();
            Thread.sleep(pause);
        }
        return null;
    }

    /** Makes a blank folder ready for Ratis, as the verdict has it. */
    static void prepare(Admission.Verdict verdict, RaftSettings settings, DataFolder folder, Probation probation) {
        try {
            if (verdict instanceof Admission.CatchUp catchUp) {
                PeerReport leader = catchUp.leader();
                LOG.info(
                        "catching up with {} from an empty folder, and not voting until entry {}",
                        leader.id(),
                        leader.lastIndex());
                folder.beginCatchingUp(leader.memberIds(), leader.epoch());
                probation.begin(leader.lastIndex());
            } else if (verdict instanceof Admission.Found found) {
                if (!found.silent().isEmpty()) {
                    LOG.warn(
                            "founding a new cluster with no answer from {}. A folder of an earlier cluster will be refused",
                            String.join(", ", found.silent()));
                }
                folder.begin(List.copyOf(settings.peers().keySet()));
            } else {
                announceJoiner(settings);
                folder.begin(List.of());
            }
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    static void announceJoiner(RaftSettings settings) {
        LOG.info("waiting to be added: headgate cluster add {}={}", settings.id(), settings.address());
    }

    /** Frees the port. */
    @Override
    public void close() {
        try {
            if (!server.shutdown().awaitTermination(LONGEST_PAUSE_MILLIS, TimeUnit.MILLISECONDS)) {
                server.shutdownNow().awaitTermination(LONGEST_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
