package io.headgate.coordinator.raft;

import io.headgate.coordinator.storage.DataFolder;
import io.headgate.coordinator.storage.LogRecord;
import io.headgate.core.Ledger;
import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.protocol.AdminException;
import io.headgate.protocol.ClusterCalls.Comparison;
import io.headgate.protocol.ClusterCalls.Membership;
import io.headgate.protocol.ClusterStatus;
import io.headgate.protocol.PeerReport;
import io.headgate.serving.Transport;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.server.GrpcServices;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of the Raft group. The proposer submits entries, which blocks; the watchdog notices changes of leader and
 * stalls; a third thread waits for {@link Admission}, and then does {@link Chores} and the {@link ClusterCheck}; a
 * fourth changes the members. Any thread may call the getters, even before {@link #start}, and none of them blocks.
 * This object's lock keeps the start of Ratis apart from {@link #close}.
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
    private final Peers peers;
    private final ClusterCheck clusterCheck;
    private final Probation probation = new Probation();
    private final Comparisons comparisons;
    private final Backups backups;
    private final ExecutorService changer = Executors.newSingleThreadExecutor(daemon("members"));
    private final Semaphore changing = new Semaphore(1);
    private final ExecutorService proposer = Executors.newSingleThreadExecutor(daemon("proposer"));
    private final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor(daemon("watchdog"));
    private final ScheduledExecutorService chores = Executors.newSingleThreadScheduledExecutor(daemon("chores"));
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final AtomicBoolean halted = new AtomicBoolean();
    private volatile Runnable watcher = () -> {};
    private volatile @Nullable RaftServer server;
    private volatile @Nullable Members members;
    private volatile @Nullable WaitingRoom waitingRoom;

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
        peers = new Peers(settings, links);
        clusterCheck = new ClusterCheck(settings, folder, peers);
        comparisons = new Comparisons(peers, machine.digests);
        backups = new Backups(machine, folder, this::halt);
        metrics.gauge(
                "headgate.ledger.hold.seconds",
                "For how much longer a restored ledger grants nothing",
                () -> replica.readLocal(Ledger::holdNanos) / 1e9);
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

    /**
     * Refuses to start beside a peer of another cluster, or with no address for a founder. It changes nothing, and may
     * wait briefly for the peers.
     */
    public void checkPeers() {
        try {
            if (!folder.isBlank() && !settings.peers().keySet().containsAll(folder.founders())) {
                throw new IOException(
                        "it belongs to a cluster of " + String.join(",", folder.founders()) + ", but --peers names "
                                + String.join(",", settings.peers().keySet()));
            }
            clusterCheck.checkPeers();
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    /**
     * Recovers from the folder, which must have been claimed, and joins the group. With a blank folder it returns
     * at once, and joins when its peers have answered.
     *
     * @param services adds to what the Raft port serves
     * @param watcher runs on the watchdog's thread whenever the leader may have changed
     */
    public void start(GrpcServices.Customizer services, Runnable watcher) {
        this.watcher = watcher;
        if (!folder.isBlank()) {
            if (folder.members().isEmpty()) {
                WaitingRoom.announceJoiner(settings);
            } else if (!settings.peers().keySet().equals(Set.copyOf(folder.members()))) {
                LOG.info("--peers gives only addresses now: the members are {}", String.join(", ", folder.members()));
            }
            launch(services);
        } else if (settings.peers().size() == 1 && !folder.wasCatchingUp()) {
            admit(new Admission.Found(List.of()), services);
        } else {
            // A folder that was catching up has seen a cluster.
            boolean mayFound = !settings.joins() && !folder.wasCatchingUp();
            WaitingRoom room = new WaitingRoom(
                    settings,
                    new Admission(id(), settings.peers().keySet(), mayFound, settings.foundingGrace()),
                    peers,
                    links,
                    services);
            waitingRoom = room;
            chores.execute(() -> awaitAdmission(room, services));
        }
    }

    private void awaitAdmission(WaitingRoom room, GrpcServices.Customizer services) {
        try {
            Admission.Verdict verdict = room.await(clusterCheck::explainLackOfLeader);
            room.close();
            if (verdict != null) {
                admit(verdict, services);
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            haltUnlessStopping(e);
        }
    }

    synchronized void admit(Admission.Verdict verdict, GrpcServices.Customizer services) {
        if (!stopping.get()) {
            WaitingRoom.prepare(verdict, settings, folder, probation);
            launch(services);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures.
    private synchronized void launch(GrpcServices.Customizer services) {
        // Otherwise Ratis exits the JVM, with a stack trace, if its port has been taken since it was checked.
        ExitUtils.disableSystemExit();
        Parameters parameters = new Parameters();
        links.configure(parameters);
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters,
                (builder, types) -> services.customize(
                        builder.addService(Peers.service(this::report))
                                .intercept(new PeersOnly())
                                .intercept(probation),
                        types));
        Map<String, Endpoint> founders = peers.known();
        founders.keySet().retainAll(folder.founders());
        try {
            RaftServer built = RaftServer.newBuilder()
                    .setServerId(RaftPeerId.valueOf(settings.id()))
                    .setGroup(RaftGroup.valueOf(RaftSettings.GROUP, RaftSettings.raftPeers(founders)))
                    .setProperties(
                            settings.properties(folder.raft(), folder.members().size() == 1))
                    .setParameters(parameters)
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setStateMachine(machine)
                    .build();
            server = built;
            // Ratis dials the first address that it learns for a member, so these win over those in the log.
            built.getServerRpc().addRaftPeers(RaftSettings.raftPeers(peers.known()));
            built.start();
            RaftServer.Division started = built.getDivision(RaftSettings.GROUP);
            probation.forbidCampaigns(started);
            members = new Members(started, peers);
            proposer.execute(this::propose);
            watchdog.scheduleWithFixedDelay(this::watch, 0, WATCH_EVERY_MILLIS, TimeUnit.MILLISECONDS);
            for (Runnable chore : List.<Runnable>of(
                    new Chores(started, machine, settings.snapshotEveryBytes()),
                    this::checkLeader,
                    backups::closeIdle,
                    machine::tidyTransfers)) {
                chores.scheduleWithFixedDelay(chore, 0, CHORES_EVERY_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (ExitUtils.ExitException e) {
            throw Transport.cannotListen(settings.address(), e);
        } catch (IOException | RuntimeException e) {
            throw folder.unloadable(e);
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

    /** Whether this node leads, or is a voting member that follows a leader that is committing. */
    public boolean isReady() {
        String leader = leader();
        return id().equals(leader) ? term() != null : leader != null && replica.seesCommitsIn(epoch()) && votes();
    }

    /** False once only a restart can help. */
    public boolean isHealthy() {
        Members started = members;
        return !stopping.get() && (started == null || started.division.getInfo().isAlive());
    }

    /** Every member, or none before the start. */
    public List<ClusterStatus.Member> members() {
        Members started = members;
        return started == null ? List.of() : started.list();
    }

    /** Where this node dials a member. */
    public @Nullable Endpoint addressOf(String id) {
        Members started = members;
        Endpoint known = peers.addressOf(id);
        return known != null || started == null ? known : started.addresses().get(id);
    }

    /** Runs a change on the leader, unless another is under way. */
    public CompletableFuture<Membership> changeMembers(Function<MemberChanges, Membership> change) {
        if (!changing.tryAcquire()) {
            throw new AdminException(
                    AdminException.Kind.CONFLICT, "another change of members or of leader is under way");
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return change.apply(memberChanges());
                    } finally {
                        changing.release();
                    }
                },
                changer);
    }

    public CompletableFuture<Comparison> compareReplicas(Term term) {
        return comparisons.compare(term, Objects.requireNonNull(members));
    }

    public Backups backups() {
        return backups;
    }

    /** If this node leads, it has another take over. It blocks for a few seconds at most. */
    public void handOver() {
        if (term() != null) {
            memberChanges().handOver();
        }
    }

    /** Takes a last snapshot, so that the next start has nothing to replay. */
    @Override
    public synchronized void close() {
        stopping.set(true);
        replica.close();
        Stream.of(proposer, watchdog, chores, changer).forEach(ExecutorService::shutdown);
        comparisons.close();
        Optional.ofNullable(waitingRoom).ifPresent(WaitingRoom::close);
        try {
            RaftServer built = server;
            if (built != null) {
                built.close();
            }
        } catch (IOException e) {
            LOG.warn("Raft did not stop cleanly: {}", e.getMessage());
        }
        machine.close();
        machine.digests.close();
    }

    private MemberChanges memberChanges() {
        return new MemberChanges(settings, folder, Objects.requireNonNull(members), peers);
    }

    private boolean votes() {
        Members started = members;
        return started != null
                && !probation.lasts()
                && started.division.getRaftConf().getPeer(started.division.getId()) != null;
    }

    private @Nullable PeerReport report() {
        Members started = members;
        if (started == null || !isHealthy()) {
            return null;
        }
        // Read first, so that the log is no older than the term that is reported.
        Term leading = term();
        long epoch = leading != null ? leading.epoch() : epoch();
        long lastIndex = started.division.getRaftLog().getNextIndex() - 1;
        PeerReport.Stage stage = probation.lasts()
                ? PeerReport.Stage.CATCHING_UP
                : !votes()
                        ? PeerReport.Stage.JOINING
                        : lastIndex < 0 ? PeerReport.Stage.FOUNDING : PeerReport.Stage.VOTING;

        return new PeerReport(
                id(),
                Objects.requireNonNullElse(folder.cluster(), ""),
                stage,
                leading != null,
                epoch,
                lastIndex,
                Peers.listed(started.addresses()),
                machine.digests.latest());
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
            replica.check();
            watcher.run();
            Members started = members;
            if (started == null || stopping.get()) {
                return;
            }
            if (isHealthy()) {
                probation.endIfCaughtUp(started.division, folder);
            } else {
                haltUnlessStopping(clusterCheck.whyRaftStopped());
            }
        } catch (IOException | RuntimeException | Error e) {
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
            halt.accept(
                    failure instanceof StartupException
                            ? String.valueOf(failure.getMessage())
                            : "coordinator " + id() + " stopped, with " + folder + ": " + DataFolder.explain(failure));
            replica.close();
        }
    }

    private long leadingTerm() {
        DivisionInfo info = info();
        return info != null && info.isLeaderReady() ? info.getCurrentTerm() : Replica.NONE;
    }

    private @Nullable DivisionInfo info() {
        Members started = members;
        return started == null || stopping.get() ? null : started.division.getInfo();
    }

    static ThreadFactory daemon(String name) {
        return new DefaultThreadFactory("headgate-" + name, true);
    }
}
