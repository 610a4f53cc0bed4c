package io.headgate.core;

import io.headgate.model.log.AuditRecord.Item;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Author;
import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Change;
import io.headgate.model.log.Outcome.PolicyResult;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Pending;
import io.headgate.model.log.Revision;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.view.ApplyReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An operator's changes to policies. Each leaves a version in the history and a record in the audit log. */
final class Versions {
    private final Tables tables;
    private final PolicyRules policies;

    Versions(Tables tables, PolicyRules policies) {
        this.tables = tables;
        this.policies = policies;
    }

    @Nullable
    Refused refusalOf(List<Draft> drafts, long nowMillis) {
        List<Draft> due =
                drafts.stream().filter(draft -> draft.isDueAt(nowMillis)).toList();
        Refused refusal =
                policies.refusalOf(drafts.stream().map(Draft::versioned).toList());
        if (refusal != null || due.size() == drafts.size()) {
            return refusal;
        }
        Map<String, Long> later = new HashMap<>();
        drafts.stream()
                .filter(draft -> !draft.isDueAt(nowMillis))
                .forEach(draft -> later.put(draft.id(), draft.effectiveAtMillis()));
        for (Draft draft : drafts) {
            for (String other : draft.policy().replaces()) {
                if (tables.inForce(other) == null
                        && later.getOrDefault(other, Long.MIN_VALUE) > draft.effectiveAtMillis()) {
                    return PolicyRules.refused(
                            Cause.INVALID, draft.id(), "replaces '" + other + "', which takes effect after it");
                }
            }
        }
        later.keySet().removeIf(tables.schedule.byPolicy::containsKey);
        return tables.schedule.byPolicy.size() + later.size() > tables.caps.policies()
                ? new Refused(Cause.FULL, "a cluster holds at most " + tables.caps.policies() + " pending versions")
                : policies.refusalOf(due.stream().map(Draft::versioned).toList());
    }

    @Nullable
    Refused refusalOf(Move.RollBack move) {
        List<Revision> kept = tables.history.of(move.policyId());
        Revision target = tables.history.find(move.policyId(), move.version()).orElse(null);
        if (kept.isEmpty()) {
            return unknown(move.policyId());
        } else if (target == null) {
            return PolicyRules.refused(
                    Cause.UNKNOWN,
                    move.policyId(),
                    "has no version " + move.version() + "; its history has "
                            + kept.get(0).versioned().version() + " to " + tables.history.lastVersion(move.policyId()));
        } else if (target.inForce() == null) {
            return PolicyRules.refused(
                    Cause.INVALID,
                    move.policyId(),
                    "was deleted in version " + move.version() + "; choose another version, or delete it");
        }
        return refusalOf(draftsOf(move), 0);
    }

    @Nullable
    Refused refusalOf(Move.DeletePolicy move) {
        return tables.inForce(move.policyId()) == null ? unknown(move.policyId()) : null;
    }

    @Nullable
    Refused refusalOf(Move.CancelPending move) {
        return tables.schedule.byPolicy.containsKey(move.policyId())
                ? null
                : PolicyRules.refused(Cause.UNKNOWN, move.policyId(), "has no pending version");
    }

    List<Draft> draftsOf(Move.RollBack move) {
        return tables.history.find(move.policyId(), move.version()).stream()
                .map(revision ->
                        new Draft(new PolicyVersion(revision.versioned().policy(), 0), 0))
                .toList();
    }

    /** What {@link #apply} would do with drafts that are not refused. */
    ApplyReport preview(List<Draft> drafts, long nowMillis) {
        List<PolicyResult> results =
                drafts.stream().map(draft -> resultOf(draft, nowMillis)).toList();
        List<Item> items = itemsOf(drafts, results);
        PolicyVersion sole = null;
        if (drafts.size() == 1) {
            Draft draft = drafts.get(0);
            boolean waits =
                    !draft.isDueAt(nowMillis) && (!items.isEmpty() || tables.schedule.byPolicy.containsKey(draft.id()));
            sole = new PolicyVersion(draft.policy(), waits ? 0 : results.get(0).version());
        }
        return new ApplyReport(results, AuditLog.firstOf(items), sole, Warnings.about(items, tables.schedule));
    }

    Outcome apply(List<Draft> drafts, Operation operation, Author author) {
        List<PolicyResult> results =
                drafts.stream().map(draft -> resultOf(draft, author.atMillis())).toList();
        List<Item> items = itemsOf(drafts, results);
        long sequence = tables.audit.nextSequence();
        List<Policy> changed = new ArrayList<>();
        List<Revision.Kind> kinds = new ArrayList<>();
        for (int i = 0; i < drafts.size(); i++) {
            Draft draft = drafts.get(i);
            Change change = results.get(i).change();
            if (change == Change.SCHEDULED) {
                tables.schedule.put(new Pending(draft, sequence, author));
            } else if (change != Change.UNCHANGED) {
                // Left in place, it would undo a change made in an incident.
                tables.schedule.remove(draft.id());
                changed.add(draft.policy());
                kinds.add(
                        operation == Operation.POLICY_ROLLBACK
                                ? Revision.Kind.ROLLED_BACK
                                : Revision.Kind.valueOf(change.name()));
            }
        }
        List<PolicyVersion> versions = policies.set(changed);
        for (int i = 0; i < versions.size(); i++) {
            tables.history.add(new Revision(versions.get(i), kinds.get(i), sequence, author));
        }
        tables.audit.add(operation, author, items);
        return new Outcome.PoliciesApplied(results);
    }

    void delete(Move.DeletePolicy move) {
        Item item = new Item(move.policyId(), tables.inForce(move.policyId()), null, cancellation(move.policyId()));
        tables.schedule.remove(move.policyId());
        tables.history.add(new Revision(
                policies.delete(move.policyId()), Revision.Kind.DELETED, tables.audit.nextSequence(), move.author()));
        tables.audit.add(Operation.POLICY_DELETE, move.author(), List.of(item));
    }

    void cancel(Move.CancelPending move) {
        Item item = new Item(move.policyId(), null, null, cancellation(move.policyId()));
        tables.schedule.remove(move.policyId());
        tables.audit.add(Operation.POLICY_CANCEL, move.author(), List.of(item));
    }

    /** Applies the first change that is due, in its author's name. One that the ledger now refuses is dropped. */
    Outcome activate(long nowMillis) {
        List<Pending> due = tables.schedule.due(nowMillis);
        if (due.isEmpty()) {
            return Outcome.APPLIED;
        }
        List<Draft> drafts = due.stream()
                .map(pending -> new Draft(new PolicyVersion(pending.draft().policy(), 0), 0))
                .toList();
        drafts.forEach(draft -> tables.schedule.remove(draft.id()));
        Refused refusal = refusalOf(drafts, nowMillis);
        if (refusal != null) {
            tables.audit.add(
                    Operation.POLICY_CANCEL,
                    Author.cluster(refusal.detail(), nowMillis),
                    drafts.stream()
                            .map(draft -> new Item(draft.id(), null, null, "its pending version was refused"))
                            .toList());
            return Outcome.APPLIED;
        }
        Author author = due.get(0).author();
        return apply(
                drafts,
                Operation.POLICY_ACTIVATE,
                new Author(author.name(), Author.Proof.SCHEDULE, author.reason(), nowMillis));
    }

    private PolicyResult resultOf(Draft draft, long nowMillis) {
        PolicyVersion live = tables.inForce(draft.id());
        long version = live == null ? 0 : live.version();
        boolean same = live != null && live.policy().equals(draft.policy());
        if (draft.isDueAt(nowMillis)) {
            return same
                    ? new PolicyResult(draft.id(), version, Change.UNCHANGED)
                    : new PolicyResult(
                            draft.id(),
                            tables.history.lastVersion(draft.id()) + 1,
                            live == null ? Change.CREATED : Change.UPDATED);
        }
        Pending pending = tables.schedule.byPolicy.get(draft.id());
        boolean known = pending == null
                ? same
                : pending.draft().effectiveAtMillis() == draft.effectiveAtMillis()
                        && pending.draft().policy().equals(draft.policy());
        return new PolicyResult(draft.id(), version, known ? Change.UNCHANGED : Change.SCHEDULED);
    }

    private List<Item> itemsOf(List<Draft> drafts, List<PolicyResult> results) {
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < drafts.size(); i++) {
            Draft draft = drafts.get(i);
            PolicyResult result = results.get(i);
            if (result.change() != Change.UNCHANGED) {
                boolean later = result.change() == Change.SCHEDULED;
                items.add(new Item(
                        draft.id(),
                        tables.inForce(draft.id()),
                        new PolicyVersion(draft.policy(), later ? 0 : result.version()),
                        later
                                ? "takes effect at " + Instant.ofEpochMilli(draft.effectiveAtMillis())
                                : cancellation(draft.id())));
            }
        }
        return items;
    }

    private String cancellation(String policyId) {
        Pending pending = tables.schedule.byPolicy.get(policyId);
        return pending == null ? "" : Warnings.cancelling(pending);
    }

    private static Refused unknown(String policyId) {
        return new Refused(
                Cause.UNKNOWN,
                Block.isId(policyId)
                        ? "that is the id of a block, which is lifted instead"
                        : "there is no policy '" + policyId + "'");
    }
}
