package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.coordinator.storage.UnreadableException;
import io.headgate.core.Ledger;
import io.headgate.model.Endpoint;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.protocol.ClusterStatus;
import io.headgate.serving.Transport;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.io.CorruptedFileException;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of the Raft group. It has three threads: the proposer submits entries, which blocks; the watchdog
 * notices changes of leader and stalls; the third does {@link Chores} and the {@link ClusterCheck}. Any thread may call the getters, even before
 * {@link #start}, and none of them blocks.
 */
public final class RaftNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftNode.class);
    private static final long WATCH_EVERY_MILLIS = 50;
    private static final long CHORES_EVERY_MILLIS = 250;

    /** Keeps a leader whose every entry is refused from spinning. */
    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 10;

    private final RaftSettings settings;
    private final DataFolder folder;
    private final Consumer<String> halt;
    private final ClientId client = ClientId.randomId();
    private final Replica replica;
    private final LedgerStateMachine machine;
    private final PeerLinks links;
    private final ClusterCheck clusterCheck;
    private final ExecutorService proposer = Executors.newSingleThreadExecutor(daemon("proposer"));
    private final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor(daemon("watchdog"));
    private final ScheduledExecutorService chores = Executors.newSingleThreadScheduledExecutor(daemon("chores"));
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final AtomicBoolean halted = new AtomicBoolean();
    private volatile Runnable watcher = () -> {};
    private volatile @Nullable RaftServer server;
    private volatile RaftServer.@Nullable Division division;

    /** {@code halt} is given a sentence for the operator, and must end the process. */
    public RaftNode(RaftSettings settings, DataFolder folder, MeterRegistry registry, Consumer<String> halt) {
        this.settings = settings;
        this.folder = folder;
        this.halt = halt;
        LedgerMetrics metrics = new LedgerMetrics(registry);
        replica = new Replica(this::leadingTerm, metrics);
        machine =
                new LedgerStateMachine(replica, folder, client, this::watchSoon, this::halt, this::haltUnlessStopping);
        links = new PeerLinks(settings.tls());
        clusterCheck = new ClusterCheck(settings, folder, links);
        metrics.gauge(
                "headgate.coordinator.leader", "1 while this node leads and can commit", () -> term() == null ? 0 : 1);
        metrics.gauge("headgate.coordinator.epoch", "The Raft term that this node is in", this::epoch);
        metrics.gauge("headgate.ledger.policies", "Policies", () -> replica.readLocal(Ledger::policyCount));
        metrics.gauge(
                "headgate.ledger.accounts", "Keys that have an account", () -> replica.readLocal(Ledger::accountCount));
        metrics.gauge("headgate.ledger.holders", "Holders", () -> replica.readLocal(Ledger::holderCount));
        metrics.gauge(
                "headgate.raft.applied.index",
                "The last entry applied",
                () -> machine.getLastAppliedTermIndex().getIndex());
        metrics.gauge(
                "headgate.raft.snapshot.index",
                "The last entry in the latest snapshot, or -1",
                () -> machine.getStateMachineStorage().latestIndex());
    }

    /** Refuses to start beside a peer of another cluster. It changes nothing, and may wait briefly for the peers. */
    public void checkPeers() {
        try {
            clusterCheck.checkPeers();
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    /**
     * Recovers from the folder, which must have been claimed, and joins the group.
     *
     * @param services adds to what the Raft port serves
     * @param watcher runs on the watchdog's thread whenever the leader may have changed
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures.
    public void start(GrpcServices.Customizer services, Runnable watcher) {
        this.watcher = watcher;
        // Otherwise Ratis exits the JVM, with a stack trace, if its port has been taken since it was checked.
        ExitUtils.disableSystemExit();
        Parameters parameters = new Parameters();
        links.configure(parameters);
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters,
                (builder, types) -> services.customize(
                        builder.addService(clusterCheck.service()).intercept(new PeersOnly()), types));
        try {
            RaftServer built = RaftServer.newBuilder()
                    .setServerId(RaftPeerId.valueOf(settings.id()))
                    .setGroup(settings.group())
                    .setProperties(settings.properties(folder.raft()))
                    .setParameters(parameters)
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setStateMachine(machine)
                    .build();
            server = built;
            built.start();
            RaftServer.Division started = built.getDivision(RaftSettings.GROUP);
            division = started;
            proposer.execute(this::propose);
            watchdog.scheduleWithFixedDelay(this::watch, 0, WATCH_EVERY_MILLIS, TimeUnit.MILLISECONDS);
            chores.scheduleWithFixedDelay(
                    new Chores(started, machine, settings.snapshotEveryBytes()),
                    0,
                    CHORES_EVERY_MILLIS,
                    TimeUnit.MILLISECONDS);
            chores.scheduleWithFixedDelay(this::checkLeader, 0, CHORES_EVERY_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExitUtils.ExitException e) {
            throw Transport.cannotListen(settings.address(), e);
        } catch (IOException | RuntimeException e) {
            Throwable cause = rootCause(e);
            throw folder.unusable(
                    cause instanceof ChecksumException || cause instanceof CorruptedFileException
                            ? UnreadableException.damaged(folder.toString(), String.valueOf(cause.getMessage()))
                            : cause);
        }
    }

    public String id() {
        return settings.id();
    }

    public PeerLinks links() {
        return links;
    }

    /** Whom a credential stands for in this node's copy of the ledger, which may be behind. It waits for the lock. */
    public Optional<Identity> identifyLocally(Credential credential) {
        return replica.readLocal(ledger -> ledger.identify(credential));
    }

    /** This node's term, if it leads and can commit. */
    public @Nullable Term term() {
        return replica.term();
    }

    /** The member that Ratis takes for the leader, which may be this one. */
    public @Nullable String leader() {
        DivisionInfo info = info();
        RaftPeerId leader = info == null ? null : info.getLeaderId();
        return leader == null ? null : leader.toString();
    }

    public long epoch() {
        DivisionInfo info = info();
        return info == null ? 0 : info.getCurrentTerm();
    }

    /** Whether this node leads, or follows a leader that is committing. */
    public boolean isReady() {
        String leader = leader();
        return id().equals(leader) ? term() != null : leader != null && replica.seesCommitsIn(epoch());
    }

    /** False once only a restart can help. */
    public boolean isHealthy() {
        RaftServer.Division started = division;
        return !stopping.get() && (started == null || started.getInfo().isAlive());
    }

    /** Every member, or none before the start. */
    public List<ClusterStatus.Member> members() {
        RaftServer.Division started = division;
        if (started == null) {
            return List.of();
        }
        Map<String, Endpoint> addresses = new HashMap<>(settings.peers());
        int port = started.getRaftServer().getServerRpc().getInetSocketAddress().getPort();
        addresses.put(id(), new Endpoint(settings.address().host(), port));
        return Members.of(started, addresses);
    }

    /** Takes a last snapshot, so that the next start has nothing to replay. */
    @Override
    public void close() {
        stopping.set(true);
        replica.close();
        Stream.of(proposer, watchdog, chores).forEach(ExecutorService::shutdown);
        try {
            RaftServer built = server;
            if (built != null) {
                built.close();
            }
        } catch (IOException e) {
            LOG.warn("Raft did not stop cleanly: {}", e.getMessage());
        }
        machine.close();
    }

    /** Appends a record to the log. Ratis blocks the caller until it has, so no network thread may call this. */
    CompletableFuture<RaftClientReply> submit(long callId, ByteString record) {
        RaftServer target = Objects.requireNonNull(server);
        try {
            return target.submitClientRequestAsync(RaftClientRequest.newBuilder()
                    .setClientId(client)
                    .setServerId(target.getId())
                    .setGroupId(RaftSettings.GROUP)
                    .setCallId(callId)
                    .setMessage(Message.valueOf(record))
                    .setType(RaftClientRequest.writeRequestType())
                    .build());
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles failure.
    private void propose() {
        try {
            for (Replica.Proposal next = replica.awaitProposal(); next != null; next = replica.awaitProposal()) {
                Replica.Proposal proposal = next;
                ByteString record = proposal.entry() == null ? LogRecord.FENCE : LogRecord.encode(proposal.entry());
                if (record.size() > RaftSettings.MAX_RECORD_BYTES) {
                    LOG.error("dropped an entry of {} bytes, which is too large for the log", record.size());
                    replica.failed(proposal);
                    continue;
                }
                // Success is seen when the entry is applied, which is before its reply.
                CompletableFuture<Boolean> accepted = submit(proposal.callId(), record)
                        .handle((reply, failure) -> {
                            if (failure != null || !reply.isSuccess()) {
                                replica.failed(proposal);
                                return false;
                            }
                            return true;
                        });
                if (!accepted.getNow(true)) {
                    Thread.sleep(PAUSE_AFTER_REFUSAL_MILLIS);
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            haltUnlessStopping(e);
        }
    }

    private void watchSoon() {
        try {
            watchdog.execute(this::watch);
        } catch (RejectedExecutionException e) {
            LOG.trace("a change of role during shutdown needs no answer", e);
        }
    }

    private void watch() {
        try {
            if (!isHealthy()) {
                haltUnlessStopping(new IOException("Raft has stopped after an internal error"));
            }
            replica.check();
            watcher.run();
        } catch (RuntimeException | Error e) {
            haltUnlessStopping(e);
        }
    }

    private void checkLeader() {
        try {
            String leader = leader();
            if (leader != null) {
                clusterCheck.checkLeader(leader, epoch());
            } else {
                clusterCheck.explainLackOfLeader();
            }
        } catch (IOException | RuntimeException e) {
            haltUnlessStopping(e);
        }
    }

    /** Stopping interrupts the log's writer and ends Raft, which is no fault. */
    private void haltUnlessStopping(Throwable failure) {
        if (!stopping.get()) {
            halt(failure);
        }
    }

    private void halt(Throwable failure) {
        stopping.set(true);
        if (halted.compareAndSet(false, true)) {
            LOG.debug("halting", failure);
            String cause = failure instanceof IOException ? failure.getMessage() : failure.toString();
            halt.accept("coordinator " + id() + " stopped, with " + folder + ": " + cause);
            replica.close();
        }
    }

    private long leadingTerm() {
        DivisionInfo info = info();
        return info != null && info.isLeaderReady() ? info.getCurrentTerm() : Replica.NONE;
    }

    private @Nullable DivisionInfo info() {
        RaftServer.Division started = division;
        return started == null || stopping.get() ? null : started.getInfo();
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    private static ThreadFactory daemon(String name) {
        return new DefaultThreadFactory("headgate-" + name, true);
    }
}
