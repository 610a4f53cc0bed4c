package io.headgate.cli.output;

import io.headgate.model.log.Outcome;
import io.headgate.model.log.Pending;
import io.headgate.model.log.Revision;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.PolicyHistory;
import io.headgate.model.view.PolicyStatus;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the operations on policies answer, for people. */
public final class PolicyTables {
    /** A longer apply is summed up. Its JSON has every policy. */
    private static final int MAX_RESULT_ROWS = 1_000;

    private PolicyTables() {}

    public static String report(ApplyReport report, boolean dryRun) {
        if (!dryRun) {
            return results(report.results());
        }
        long changed = report.results().stream()
                .filter(result -> result.change() != Outcome.Change.UNCHANGED)
                .count();
        return results(report.results()) + "\n" + AuditText.changes(report.changes(), changed)
                + "Dry run: nothing was changed.";
    }

    public static String history(PolicyHistory history) {
        StringBuilder text = new StringBuilder();
        List<Revision> revisions = history.revisions();
        Pending pending = history.pending();
        if (pending != null) {
            text.append("pending for " + Text.time(pending.draft().effectiveAtMillis()) + "  "
                    + AuditText.signature(pending.author()) + "\n");
            text.append(
                    AuditText.differences(inForce(revisions, 0), pending.draft().versioned())
                            .indent(4));
        }
        for (int i = 0; i < revisions.size(); i++) {
            Revision revision = revisions.get(i);
            text.append("version " + revision.versioned().version() + "  "
                    + Text.word(revision.kind()).replace('_', ' ') + "  " + AuditText.signature(revision.author())
                    + "\n");
            if (revision.inForce() != null) {
                text.append(AuditText.differences(inForce(revisions, i + 1), revision.inForce())
                        .indent(4));
            }
        }
        return text.toString();
    }

    public static String pending(List<Pending> all) {
        Table table = new Table("POLICY", "EFFECTIVE AT", "BY", "REASON");
        all.forEach(each -> table.row(
                each.draft().id(),
                Text.time(each.draft().effectiveAtMillis()),
                each.author().name(),
                each.author().reason()));
        return all.isEmpty() ? "No version is pending." : table.toString();
    }

    public static String status(PolicyStatus status) {
        Table table = new Table("AGENT", "REGION", "STATE", "VERSION", "OLD LIMIT");
        status.agents()
                .forEach(agent -> table.row(
                        agent.name(),
                        agent.region(),
                        agent.connected() ? "connected" : "cut off",
                        agent.version() == 0 ? null : agent.version(),
                        agent.aboveLimit() ? "may be in use" : null));
        return Text.printable(status.id()) + (status.deleted() ? " was deleted in version " : " is at version ")
                + status.version() + ", which "
                + status.agentsUpToDate() + " of " + Text.count(status.agents().size(), "agent has", "agents have")
                + ".\n"
                + lowering(status) + (status.agents().isEmpty() ? "" : "\n" + table);
    }

    public static String shadow(ShadowTally tally) {
        Table keys = new Table("KEY", "WOULD BE REFUSED");
        tally.keys().forEach(key -> keys.row(key.label(), key.wouldDeny()));
        return Text.printable(tally.policyId()) + " version " + tally.version() + " would have refused "
                + tally.wouldDeny() + " of "
                + Text.count(tally.requests(), "request", "requests") + ".\n"
                + "Admitted now, but it would refuse: " + tally.wouldDenyAdmitted() + "\n"
                + "Refused now, but it would admit:   " + tally.wouldAdmitRefused() + "\n"
                + (tally.keys().isEmpty() ? "" : "\n" + keys);
    }

    private static String results(List<Outcome.PolicyResult> results) {
        if (results.size() > MAX_RESULT_ROWS) {
            Table counts = new Table("CHANGE", "POLICIES");
            results.stream()
                    .collect(Collectors.groupingBy(Outcome.PolicyResult::change, TreeMap::new, Collectors.counting()))
                    .forEach((change, count) -> counts.row(Text.word(change), count));
            return counts.toString();
        }
        Table table = new Table("POLICY", "VERSION", "CHANGE");
        results.forEach(result -> table.row(
                result.policyId(), result.version() == 0 ? null : result.version(), Text.word(result.change())));
        return table.toString();
    }

    private static String lowering(PolicyStatus status) {
        if (status.loweredVersion() == 0) {
            return "";
        }
        String lowering = "The lowering in version " + status.loweredVersion();
        OptionalLong within = status.loweringHoldsWithinNanos();
        if (status.loweringHasTakenHold()) {
            return lowering + " has taken hold everywhere.\n";
        }
        return lowering + " has not yet taken hold everywhere"
                + (within.isEmpty() ? "" : "; the leases that lack it expire within " + Text.span(within.getAsLong()))
                + ".\n";
    }

    private static @Nullable PolicyVersion inForce(List<Revision> revisions, int index) {
        return index < revisions.size() ? revisions.get(index).inForce() : null;
    }
}
