package io.headgate.coordinator.json;

import io.headgate.model.log.Draft;
import io.headgate.model.log.Pending;
import io.headgate.model.log.Revision;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.ShadowTally;
import io.headgate.model.view.ApplyReport;
import io.headgate.model.view.Page;
import io.headgate.model.view.PolicyHistory;
import io.headgate.model.view.PolicyStatus;
import io.headgate.policyfile.PolicyWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** What the operations on policies answer. */
public final class PolicyJson {
    private PolicyJson() {}

    public static Map<String, Object> policies(Page<PolicyVersion> page) {
        return Json.page("policies", page, PolicyWriter::document);
    }

    public static Map<String, Object> file(List<Draft> drafts) {
        return Json.object().with("policies", drafts, PolicyJson::draft).fields();
    }

    /** The policy as a file would give it. */
    public static Map<String, Object> draft(Draft draft) {
        Map<String, Object> document = new LinkedHashMap<>(PolicyWriter.document(draft.versioned()));
        if (draft.effectiveAtMillis() != 0) {
            document.put("effective_at", Json.time(draft.effectiveAtMillis()));
        }
        return document;
    }

    public static Map<String, Object> report(ApplyReport report, boolean dryRun) {
        return Json.object()
                .with("dry_run", dryRun)
                .with(
                        "policies",
                        report.results(),
                        result -> Json.object()
                                .with("id", result.policyId())
                                .with("version", result.version())
                                .with("change", Json.word(result.change()))
                                .fields())
                .with("changes", report.changes(), AuditJson::change)
                .with("warnings", report.warnings())
                .fields();
    }

    public static Map<String, Object> history(PolicyHistory history) {
        Pending pending = history.pending();
        return Json.object()
                .with("id", history.id())
                .with("versions", history.revisions(), PolicyJson::revision)
                .with("pending", pending == null ? null : pending(pending))
                .fields();
    }

    public static Map<String, Object> pendingPage(Page<Pending> page) {
        return Json.page("pending", page, PolicyJson::pending);
    }

    public static Map<String, Object> status(PolicyStatus status) {
        OptionalLong within = status.loweringHoldsWithinNanos();
        Map<String, Object> lowering = Json.object()
                .with("version", status.loweredVersion())
                .with("taken_hold", status.loweringHasTakenHold())
                .with("within_ms", within.isEmpty() ? null : TimeUnit.NANOSECONDS.toMillis(within.getAsLong()))
                .fields();
        return Json.object()
                .with("id", status.id())
                .with("version", status.version())
                .with("deleted", status.deleted())
                .with("agents_up_to_date", status.agentsUpToDate())
                .with("lowering", status.loweredVersion() == 0 ? null : lowering)
                .with(
                        "agents",
                        status.agents(),
                        agent -> Json.object()
                                .with("name", agent.name())
                                .with("region", agent.region())
                                .with("holder_id", agent.holderId())
                                .with("connected", agent.connected())
                                .with("version", agent.version() == 0 ? null : agent.version())
                                .with("may_use_old_limit", agent.aboveLimit())
                                .fields())
                .fields();
    }

    public static Map<String, Object> shadow(ShadowTally tally) {
        return Json.object()
                .with("id", tally.policyId())
                .with("version", tally.version())
                .with("requests", tally.requests())
                .with("would_deny", tally.wouldDeny())
                .with("would_deny_admitted", tally.wouldDenyAdmitted())
                .with("would_admit_refused", tally.wouldAdmitRefused())
                .with(
                        "keys",
                        tally.keys(),
                        key -> Json.object()
                                .with("key", key.label())
                                .with("would_deny", key.wouldDeny())
                                .fields())
                .fields();
    }

    public static Map<String, Object> deleted(String id) {
        return Map.of("deleted", id);
    }

    public static Map<String, Object> cancelled(String id) {
        return Map.of("cancelled", id);
    }

    private static Map<String, Object> revision(Revision revision) {
        Json json = Json.object()
                .with("version", revision.versioned().version())
                .with("change", Json.word(revision.kind()));
        return AuditJson.withAuthor(json, revision.author())
                .with("audit_sequence", revision.sequence())
                .with("policy", AuditJson.document(revision.inForce()))
                .fields();
    }

    private static Map<String, Object> pending(Pending pending) {
        Json json = Json.object()
                .with("id", pending.draft().id())
                .with("effective_at", Json.time(pending.draft().effectiveAtMillis()));
        return AuditJson.withAuthor(json, pending.author())
                .with("audit_sequence", pending.sequence())
                .with("policy", draft(pending.draft()))
                .fields();
    }
}
