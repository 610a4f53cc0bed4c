package io.headgate.agent;

import io.headgate.model.AccountId;
import io.headgate.model.stream.AgentMessage;
import io.headgate.model.stream.Demand;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.Heartbeat;
import io.headgate.model.stream.LeaderMessage;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.ShadowTally;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One holder's end of its stream: the order of events, epochs, heartbeats and reports. Control thread only. */
final class Uplink {
    private static final long LONGEST_HEARTBEAT_NANOS = 1_000_000_000;
    private static final int HEARTBEATS_PER_LEASE = 5;
    private static final long SILENT_STREAM_NANOS = 2_500_000_000L;
    private static final long HELLO_AGAIN_NANOS = 250_000_000;
    private static final int ACKNOWLEDGE_EVERY_EVENTS = 1_000;

    /** Keeps a report of the longest labels within the cap on a message. */
    private static final int ITEMS_PER_REPORT = 500;

    final long nonce;

    private final Agent.Settings settings;
    private final Agent.Host host;
    private final Map<AccountId, Demand> demands = new LinkedHashMap<>();

    private boolean open;
    private boolean newStream;

    /** The leader sends more policies, and tells operators of a change, only once this holder has acknowledged. */
    private boolean policiesChanged;

    private long holderId;
    private long appliedSequence;
    private long reportedSequence;
    private long ledgerNanos;
    private long heardAtNanos;
    private long helloAtNanos;
    private long heartbeatNanos = LONGEST_HEARTBEAT_NANOS;
    private long heartbeatDueNanos;

    Uplink(Agent.Settings settings, Agent.Host host) {
        this.settings = settings;
        this.host = host;
        this.nonce = host.newNonce();
    }

    boolean hasJoined() {
        return holderId != 0;
    }

    void open(long nowNanos) {
        open = true;
        heardAtNanos = nowNanos;
        hello(nowNanos);
    }

    void close() {
        open = false;
    }

    void report(Demand demand) {
        if (open) {
            demands.put(demand.account(), demand);
        }
    }

    void heartbeatNow(long nowNanos) {
        heartbeatDueNanos = nowNanos;
    }

    void paceHeartbeats(long shortestLeaseNanos, long nowNanos) {
        long pace = Math.min(LONGEST_HEARTBEAT_NANOS, shortestLeaseNanos / HEARTBEATS_PER_LEASE);
        if (pace < heartbeatNanos) {
            heartbeatNow(nowNanos);
        }
        heartbeatNanos = pace;
    }

    /** Applies the events that are new, in order. Returns whether the update's advice is about the present. */
    boolean receive(LeaderMessage.Update update, Consumer<Event> apply, long nowNanos) {
        if (hasJoined() && update.holderId() != holderId) {
            return false;
        }
        if (update.firstSequence() > appliedSequence + 1) {
            // Never skip a lost event: it may be the expiry that a later renewal must not undo.
            if (open && nowNanos - helloAtNanos >= HELLO_AGAIN_NANOS) {
                hello(nowNanos);
            }
            return false;
        }
        holderId = update.holderId();
        heardAtNanos = nowNanos;
        long last = update.firstSequence() + update.events().size() - 1;
        while (appliedSequence < last) {
            Event event = update.events().get((int) (++appliedSequence - update.firstSequence()));
            noteStamp(event, nowNanos);
            if (event instanceof Event.PoliciesSet || event instanceof Event.PolicyDeleted) {
                policiesChanged = true;
            }
            apply.accept(event);
        }
        return appliedSequence == last;
    }

    void receive(LeaderMessage.Advance advance, Validity validity, long nowNanos) {
        if (hasJoined() && appliedSequence >= advance.afterSequence()) {
            heardAtNanos = nowNanos;
            for (Event answer : advance.answers()) {
                noteStamp(answer, nowNanos);
                if (answer instanceof Event.Renewed renewed) {
                    validity.renewed(renewed.sentAtNanos());
                }
            }
        }
    }

    /** Sends what is due, and returns the nanos until there is more. */
    long flush(Holdings holdings, boolean leaving, long nowNanos) {
        if (open && !leaving && nowNanos - heardAtNanos >= SILENT_STREAM_NANOS) {
            open = false;
            host.reconnect();
            return Long.MAX_VALUE;
        }
        if (!open || !hasJoined()) {
            demands.clear();
            return Long.MAX_VALUE;
        }
        Heartbeat heartbeat = null;
        if (nowNanos - heartbeatDueNanos >= 0 && !leaving) {
            heartbeat = new Heartbeat(nowNanos, ledgerNanos);
            heartbeatDueNanos = nowNanos + heartbeatNanos;
        }
        List<LeaseReturn> returns = holdings.takeReturns(nowNanos);
        if (heartbeat != null
                || policiesChanged
                || leaving
                || !returns.isEmpty()
                || !demands.isEmpty()
                || appliedSequence - reportedSequence >= ACKNOWLEDGE_EVERY_EVENTS) {
            List<Demand> seen = List.copyOf(demands.values());
            demands.clear();
            send(heartbeat, returns, seen, leaving);
        }
        if (heartbeat != null) {
            sendTallies(holdings.takeTallies(newStream));
            newStream = false;
        }
        return heartbeatDueNanos - nowNanos;
    }

    private void send(@Nullable Heartbeat heartbeat, List<LeaseReturn> returns, List<Demand> seen, boolean leaving) {
        int items = Math.max(1, Math.max(returns.size(), seen.size()));
        for (int from = 0; from < items; from += ITEMS_PER_REPORT) {
            host.send(new AgentMessage.Report(
                    holderId,
                    appliedSequence,
                    from == 0 ? heartbeat : null,
                    page(returns, from),
                    page(seen, from),
                    leaving && from + ITEMS_PER_REPORT >= items));
        }
        reportedSequence = appliedSequence;
        policiesChanged = false;
    }

    /** An answer that came in advance comes again in its place, when it is no longer the newest. */
    private void noteStamp(Event event, long nowNanos) {
        if (event instanceof Event.Renewed renewed) {
            ledgerNanos = Math.max(ledgerNanos, renewed.ledgerNanos());
        } else if (event instanceof Event.Stamped stamped && stamped.ledgerNanos() > ledgerNanos) {
            ledgerNanos = stamped.ledgerNanos();
            heartbeatNow(nowNanos);
        }
    }

    private void sendTallies(List<ShadowTally> tallies) {
        int most = AgentMessage.Tallies.MAX_TALLIES;
        for (int from = 0; from < tallies.size(); from += most) {
            host.send(new AgentMessage.Tallies(
                    holderId, List.copyOf(tallies.subList(from, Math.min(from + most, tallies.size())))));
        }
    }

    private void hello(long nowNanos) {
        helloAtNanos = nowNanos;
        newStream = true;
        // The join counts as a heartbeat. A stream that resumes may have no time to lose.
        heartbeatDueNanos = hasJoined() ? nowNanos : nowNanos + heartbeatNanos;
        host.send(
                new AgentMessage.Hello(nonce, holderId, settings.region(), settings.name(), appliedSequence, nowNanos));
    }

    private static <T> List<T> page(List<T> items, int from) {
        return List.copyOf(
                items.subList(Math.min(from, items.size()), Math.min(from + ITEMS_PER_REPORT, items.size())));
    }
}
