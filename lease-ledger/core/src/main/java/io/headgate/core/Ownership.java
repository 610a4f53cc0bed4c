package io.headgate.core;

import io.headgate.model.log.Block;
import io.headgate.model.log.Draft;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Pending;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one owner may do to policies. A policy stays its owner's while it is pending, and after it is deleted. */
final class Ownership {
    private final Tables tables;
    private final String owner;

    Ownership(Tables tables, String owner) {
        this.tables = tables;
        this.owner = owner;
    }

    @Nullable
    Refused refusalToApply(List<Draft> drafts) {
        return drafts.stream()
                .map(draft -> refusalToApply(draft.policy()))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    @Nullable
    Refused refusalToChange(String policyId) {
        return isAnothers(policyId) ? forbidden(policyId, "does not belong to " + owner) : null;
    }

    /** The owner's other policies would go on naming the id, and so replace whoever had it next. */
    @Nullable
    Refused refusalToRemove(String policyId) {
        if (isAnothers(policyId)) {
            return refusalToChange(policyId);
        }
        return Stream.concat(
                        tables.books.values().stream()
                                .filter(book -> !book.row.deleted())
                                .map(Book::policy),
                        tables.schedule.byPolicy.values().stream()
                                .map(pending -> pending.draft().policy()))
                .filter(policy -> policy.replaces().contains(policyId))
                .findFirst()
                .map(policy ->
                        forbidden(policyId, "is replaced by '" + policy.id() + "'; change that first, or ask an admin"))
                .orElse(null);
    }

    private @Nullable Refused refusalToApply(Policy policy) {
        PolicyVersion live = tables.inForce(policy.id());
        if (isAnothers(policy.id())) {
            return refusalToChange(policy.id());
        } else if (!policy.owner().equals(owner)) {
            return forbidden(
                    policy.id(), "needs 'owner: " + owner + "'; only an admin can give a policy another owner");
        } else if (live != null && live.policy().equals(policy)) {
            return null;
        } else if (!policy.action().hasLimit()) {
            return forbidden(
                    policy.id(),
                    "exempts or blocks, which overrides the policies of others; only an admin can apply it");
        } else if (policy.descriptor() != null
                && (live == null || !policy.descriptor().equals(live.policy().descriptor()))) {
            return forbidden(
                    policy.id(),
                    "shapes a descriptor tree, which overrides the policies of others; only an admin can add or move it");
        }
        for (String other : policy.replaces()) {
            // An admin let it replace that policy for those requests, and for no more.
            boolean granted =
                    live != null && live.policy().replaces().contains(other) && sameRequests(live.policy(), policy);
            if (isAnothers(other) && !granted) {
                return forbidden(policy.id(), "replaces '" + other + "', which does not belong to " + owner);
            }
        }
        return null;
    }

    private boolean isAnothers(String policyId) {
        Pending pending = tables.schedule.byPolicy.get(policyId);
        return Block.isId(policyId)
                || (pending != null && !pending.draft().policy().owner().equals(owner))
                || tables.history
                        .last(policyId)
                        .filter(last -> !last.versioned().policy().owner().equals(owner))
                        .isPresent();
    }

    private static boolean sameRequests(Policy a, Policy b) {
        return a.scope().equals(b.scope())
                && a.key().equals(b.key())
                && a.match().equals(b.match())
                && a.rollout().equals(b.rollout())
                && a.action() == b.action();
    }

    private static Refused forbidden(String policyId, String what) {
        return PolicyRules.refused(Cause.FORBIDDEN, policyId, what);
    }
}
