package io.headgate.simulator.cluster;

import io.headgate.core.Leader;
import io.headgate.core.Ledger;
import io.headgate.core.Link;
import io.headgate.model.ClusterIdentity;
import io.headgate.model.KeyDigest;
import io.headgate.model.log.Entry;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.AgentView;
import io.headgate.model.view.LedgerView;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Raft group as one log: an entry commits after a delay, and an election may lose the one in flight. */
public final class SimulatedCoordinators {
    private static final int SAVE_EVERY_ENTRIES = 1_000;

    private final Timeline timeline;
    private final SplittableRandom random;
    private final long commitNanos;
    private final Alarm alarm;
    private final StoredRows disk = new StoredRows();
    private final Set<Link> links = new LinkedHashSet<>();

    private Ledger ledger = new Ledger();
    private DriftingClock clock;
    private @Nullable Leader leader;
    private @Nullable Entry inFlight;
    private BiConsumer<Move, Outcome> observer = (move, outcome) -> {};
    private long wallErrorMillis;
    private long term;
    private long entries;
    private long leaseMoves;

    SimulatedCoordinators(Timeline timeline, SplittableRandom random, Duration commit) {
        this.timeline = timeline;
        this.random = random;
        this.commitNanos = commit.toNanos();
        this.alarm = new Alarm(timeline, this::propose);
        this.clock = new DriftingClock(timeline, 0);
        elect(++term);
    }

    public Ledger ledger() {
        return ledger;
    }

    /** The holders as the leader sees them. There are none without a leader. */
    public List<AgentView> agents() {
        return leader == null ? List.of() : leader.agents(clock.nanos());
    }

    /** What the leader has heard of a shadow policy. There must be a leader. */
    public ShadowTally shadowTally(String policyId, long version) {
        return Objects.requireNonNull(leader).shadowTally(policyId, version);
    }

    /** Forks, closes, grants and returns that have been applied. */
    public long leaseMoves() {
        return leaseMoves;
    }

    /** Shows every committed move, and what became of it, to the observer. */
    public void observe(BiConsumer<Move, Outcome> newObserver) {
        observer = newObserver;
    }

    /** Sets the drift of the present leader's clock. */
    public void setDrift(long ppm) {
        clock.setDrift(ppm);
    }

    /** Sets how far the wall clocks of this leader and the next are ahead. */
    public void setWallError(Duration error) {
        wallErrorMillis = error.toMillis();
    }

    /** Has the leader ask the agents what a key has spent. There must be a leader. */
    public void inquire(String policyId, long key) {
        Objects.requireNonNull(leader).inquire(policyId, key, () -> {}, clock.nanos());
        alarm.setIn(0);
    }

    /** The leader's view of a policy's accounts. There must be a leader. */
    public LedgerView show(String policyId, OptionalLong key) {
        return Objects.requireNonNull(leader).show(policyId, key, Integer.MAX_VALUE);
    }

    /** An operator's move. It is lost, with no answer, if there is no leader or the leader is killed first. */
    public void submit(Move move, Consumer<Outcome> done) {
        if (leader != null) {
            leader.submit(move, done);
            alarm.setIn(0);
        }
    }

    /** The entry in flight commits or is lost at random. The next leader starts from the stored rows. */
    public void killLeader(Duration election) {
        if (inFlight != null && random.nextBoolean()) {
            commit(inFlight);
        }
        inFlight = null;
        leader = null;
        List.copyOf(links).forEach(Link::close);
        long nextTerm = ++term;
        timeline.after(election.toNanos(), () -> elect(nextTerm));
    }

    boolean connect(Link link) {
        return leader != null && links.add(link);
    }

    void disconnect(Link link) {
        if (links.remove(link) && leader != null) {
            // Later, since the leader may be the one that is closing it.
            Leader current = leader;
            timeline.after(0, () -> current.disconnected(link));
        }
    }

    void receive(Link link, AgentMessage message) {
        if (leader != null && links.contains(link)) {
            leader.receive(link, message, clock.nanos());
            alarm.setIn(0);
        }
    }

    private void elect(long electedTerm) {
        if (electedTerm == term) {
            disk.save(ledger);
            ledger = disk.load();
            clock = new DriftingClock(timeline, random.nextLong());
            ClusterIdentity identity =
                    new ClusterIdentity(random.nextLong() | 1, new KeyDigest(random.nextLong(), random.nextLong()));
            leader = new Leader(ledger, term, identity, clock.nanos());
            alarm.setIn(0);
        }
    }

    @SuppressWarnings("ReferenceEquality") // An equal leader is not the same one.
    private void propose() {
        Leader proposer = leader;
        if (proposer == null || inFlight != null) {
            return;
        }
        proposer.setWallClock(timeline.wallNanos() / 1_000_000 + wallErrorMillis);
        Entry entry = proposer.propose(clock.nanos());
        if (entry == null) {
            alarm.setIn(Math.max(1_000, proposer.nanosUntilDue(clock.nanos())));
            return;
        }
        inFlight = entry;
        timeline.after(commitNanos, () -> {
            if (leader == proposer) {
                inFlight = null;
                proposer.applied(commit(entry), clock.nanos());
                alarm.setIn(0);
            }
        });
    }

    private List<Outcome> commit(Entry entry) {
        List<Outcome> outcomes = ledger.apply(entry, entry.epoch());
        for (int i = 0; i < outcomes.size(); i++) {
            Move move = entry.moves().get(i);
            if (move instanceof Move.Grant
                    || move instanceof Move.Return
                    || move instanceof Move.Fork
                    || move instanceof Move.Close) {
                leaseMoves++;
            }
            observer.accept(move, outcomes.get(i));
        }
        if (++entries % SAVE_EVERY_ENTRIES == 0) {
            disk.save(ledger);
        }
        return outcomes;
    }
}
