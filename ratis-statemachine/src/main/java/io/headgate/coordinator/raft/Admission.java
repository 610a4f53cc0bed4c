package io.headgate.coordinator.raft;

import io.headgate.protocol.PeerReport;
import io.headgate.protocol.PeerReport.Stage;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Decides, from its peers' reports, how a node with a blank folder enters Raft. The folder cannot tell a first start
 * from a lost disk, after which the node has forgotten its votes and the entries that it acknowledged. It has no
 * clock or I/O of its own, and one thread owns it.
 */
final class Admission {
    /** What the node is to do. */
    sealed interface Verdict {}

    /** {@code reason} is for the log. */
    record Wait(String reason) implements Verdict {}

    /** {@code silent} are the members that have not answered. */
    record Found(List<String> silent) implements Verdict {}

    /** It is no member, and waits to be added. */
    record Join() implements Verdict {}

    /** It takes nothing from before the leader's term, and votes once it has applied all of the leader's log. */
    record CatchUp(PeerReport leader) implements Verdict {}

    private final String self;
    private final List<String> founders;
    private final long graceNanos;
    private final Set<String> seenBlank = new HashSet<>();
    private volatile boolean mayFound;
    private OptionalLong majoritySinceNanos = OptionalLong.empty();

    /** {@code grace} is how long a blank majority waits for the other members, one of which may hold a ledger. */
    Admission(String self, Collection<String> founders, boolean mayFound, Duration grace) {
        this.self = self;
        this.founders = founders.stream().sorted().toList();
        this.mayFound = mayFound;
        this.graceNanos = grace.toNanos();
        seenBlank.add(self);
    }

    /** Any thread may ask. */
    Stage stage() {
        return mayFound ? Stage.FOUNDING : Stage.WAITING;
    }

    Verdict judge(Map<String, PeerReport> reports, long nowNanos) {
        List<String> blank = reports.values().stream()
                .filter(report ->
                        report.stage() == Stage.FOUNDING && report.memberIds().equals(founders))
                .map(PeerReport::id)
                .toList();
        seenBlank.addAll(blank);
        List<String> silent =
                founders.stream().filter(id -> !seenBlank.contains(id)).toList();
        if (mayFound && silent.isEmpty()) {
            // Whatever they have committed since, they did without this node.
            return new Found(silent);
        }
        if (reports.values().stream().anyMatch(report -> report.stage().compareTo(Stage.FOUNDING) > 0)) {
            mayFound = false;
        }
        if (!mayFound) {
            return enter(reports.values());
        }
        for (PeerReport report : reports.values()) {
            if (!blank.contains(report.id())) {
                majoritySinceNanos = OptionalLong.empty();
                return new Wait(
                        report.stage() == Stage.WAITING
                                ? report.id() + " will not found a cluster: it has --join, or has seen a ledger"
                                : "the --peers of " + report.id() + " names other members: "
                                        + String.join(", ", report.memberIds()));
            }
        }
        if (majoritySinceNanos.isEmpty() && 2 * seenBlank.size() > founders.size()) {
            majoritySinceNanos = OptionalLong.of(nowNanos);
        }
        return majoritySinceNanos.isPresent() && nowNanos - majoritySinceNanos.getAsLong() >= graceNanos
                ? new Found(silent)
                : new Wait("no answer from " + String.join(", ", silent));
    }

    private Verdict enter(Collection<PeerReport> reports) {
        long epoch = reports.stream().mapToLong(PeerReport::epoch).max().orElse(0);
        PeerReport leader = reports.stream()
                .filter(report -> report.leads() && report.epoch() == epoch)
                .findAny()
                .orElse(null);
        if (leader == null) {
            return new Wait(
                    "it enters only a cluster that has a leader, and none answers. If a majority has lost its folders, restore a backup");
        }
        List<String> members = leader.memberIds();
        if (!members.contains(self)) {
            return new Join();
        }
        // Every majority that this node was part of has one of so many others, which knows that majority's term.
        int needed = (members.size() + 1) / 2;
        long witnesses = reports.stream()
                .filter(report -> report.stage() == Stage.VOTING && members.contains(report.id()))
                .count();
        return witnesses >= needed
                ? new CatchUp(leader)
                : new Wait("it may have forgotten a vote, so it must hear from " + needed
                        + " voting members, and hears from " + witnesses);
    }
}
