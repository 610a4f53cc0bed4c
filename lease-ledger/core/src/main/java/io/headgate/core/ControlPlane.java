package io.headgate.core;

import io.headgate.model.access.Identity;
import io.headgate.model.log.AuditRecord;
import io.headgate.model.log.AuditRecord.Operation;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Move;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Pending;
import io.headgate.model.policy.Policy;
import io.headgate.model.view.ApplyReport;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The moves of operators: why the ledger would refuse one, and what it does otherwise. */
final class ControlPlane {
    final Blocks blocks;
    private final Tables tables;
    private final Versions versions;

    ControlPlane(Tables tables) {
        PolicyRules policies = new PolicyRules(tables);
        this.tables = tables;
        this.versions = new Versions(tables, policies);
        this.blocks = new Blocks(tables, policies);
    }

    @Nullable
    Refused refusalOf(Move move, Identity identity) {
        Refused refusal = switch (identity.role()) {
            case ADMIN -> null;
            case OWNER -> refusalOf(move, new Ownership(tables, identity.subject()));
            default -> adminsOnly();
        };
        return refusal != null ? refusal : refusalOf(move);
    }

    Outcome apply(Move move) {
        Refused refusal = refusalOf(move);
        if (refusal != null) {
            return refusal;
        } else if (move instanceof Move.ApplyPolicies apply) {
            List<Draft> drafts = draftsOf(move);
            tables.uploads.finish(apply);
            return versions.apply(drafts, Operation.POLICY_APPLY, apply.author());
        } else if (move instanceof Move.RollBack rollBack) {
            return versions.apply(draftsOf(move), Operation.POLICY_ROLLBACK, rollBack.author());
        } else if (move instanceof Move.RunSchedule run) {
            tables.uploads.expire(tables.nowNanos);
            blocks.expire(run.atMillis());
            return versions.activate(run.atMillis());
        } else if (move instanceof Move.StagePolicies stage) {
            tables.uploads.stage(stage, tables.nowNanos);
        } else if (move instanceof Move.DeletePolicy delete) {
            versions.delete(delete);
        } else if (move instanceof Move.CancelPending cancel) {
            versions.cancel(cancel);
        } else if (move instanceof Move.AddBlock add) {
            blocks.add(add);
        } else if (move instanceof Move.ApproveBlock approve) {
            blocks.approve(approve);
        } else if (move instanceof Move.LiftBlock lift) {
            blocks.lift(lift);
        } else if (move instanceof Move.Note note) {
            tables.audit.add(
                    note.operation(), note.author(), List.of(new AuditRecord.Item(note.id(), null, null, note.note())));
        } else if (move instanceof Move.CreateToken create) {
            tables.tokens.create(create);
        } else {
            tables.tokens.revoke((Move.RevokeToken) move);
        }
        return Outcome.APPLIED;
    }

    ApplyReport preview(Move move) {
        return versions.preview(draftsOf(move), timeOf(move));
    }

    /** Whether {@link Move.RunSchedule} would do anything. */
    boolean isDue(long nowMillis) {
        return blocks.hasExpired(nowMillis)
                || tables.uploads.hasExpired(tables.nowNanos)
                || !tables.schedule.due(nowMillis).isEmpty();
    }

    /** The policies that the move would put in force at once. */
    Stream<Policy> policiesOf(Move move) {
        return draftsOf(move).stream()
                .filter(draft -> draft.isDueAt(timeOf(move)))
                .map(Draft::policy);
    }

    /** Only an apply can leave a policy for later. */
    private static long timeOf(Move move) {
        return move instanceof Move.ApplyPolicies apply ? apply.author().atMillis() : Long.MAX_VALUE;
    }

    private List<Draft> draftsOf(Move move) {
        if (move instanceof Move.ApplyPolicies apply) {
            return tables.uploads.draftsOf(apply);
        } else if (move instanceof Move.RunSchedule run) {
            return tables.schedule.due(run.atMillis()).stream()
                    .map(Pending::draft)
                    .toList();
        }
        return move instanceof Move.RollBack rollBack ? versions.draftsOf(rollBack) : List.of();
    }

    private @Nullable Refused refusalOf(Move move, Ownership owner) {
        if (move instanceof Move.ApplyPolicies) {
            return owner.refusalToApply(draftsOf(move));
        } else if (move instanceof Move.RollBack rollBack) {
            Refused refusal = owner.refusalToChange(rollBack.policyId());
            return refusal != null ? refusal : owner.refusalToApply(draftsOf(move));
        } else if (move instanceof Move.StagePolicies stage) {
            return owner.refusalToApply(stage.drafts());
        } else if (move instanceof Move.DeletePolicy delete) {
            return owner.refusalToRemove(delete.policyId());
        } else if (move instanceof Move.CancelPending cancel) {
            return tables.inForce(cancel.policyId()) == null
                    ? owner.refusalToRemove(cancel.policyId())
                    : owner.refusalToChange(cancel.policyId());
        }
        return adminsOnly();
    }

    private @Nullable Refused refusalOf(Move move) {
        if (move instanceof Move.ApplyPolicies apply) {
            Refused refusal = tables.uploads.refusalOf(apply);
            return refusal != null
                    ? refusal
                    : versions.refusalOf(draftsOf(move), apply.author().atMillis());
        } else if (move instanceof Move.StagePolicies stage) {
            return tables.uploads.refusalOf(stage);
        } else if (move instanceof Move.RollBack rollBack) {
            return versions.refusalOf(rollBack);
        } else if (move instanceof Move.DeletePolicy delete) {
            return versions.refusalOf(delete);
        } else if (move instanceof Move.CancelPending cancel) {
            return versions.refusalOf(cancel);
        } else if (move instanceof Move.AddBlock add) {
            return blocks.refusalOf(add);
        } else if (move instanceof Move.ApproveBlock approve) {
            return blocks.refusalOf(approve);
        } else if (move instanceof Move.LiftBlock lift) {
            return blocks.refusalOf(lift);
        } else if (move instanceof Move.CreateToken create) {
            return tables.tokens.refusalOf(create);
        }
        return move instanceof Move.RevokeToken revoke ? tables.tokens.refusalOf(revoke) : null;
    }

    private static Refused adminsOnly() {
        return new Refused(Cause.FORBIDDEN, "only an admin can do that");
    }
}
