package io.headgate.core;

import io.headgate.model.Limit;
import io.headgate.model.log.Outcome;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Change;
import io.headgate.model.log.Outcome.PolicyResult;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Replacements;
import io.headgate.model.stream.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How policies are created, changed and deleted. A change costs one step for each account, and none for other keys. */
final class PolicyRules {
    private final Tables tables;

    PolicyRules(Tables tables) {
        this.tables = tables;
    }

    Outcome apply(List<PolicyVersion> requests) {
        Refused refusal = refusalOf(requests);
        if (refusal != null) {
            return refusal;
        }
        List<PolicyResult> results = new ArrayList<>();
        List<PolicyVersion> changed = new ArrayList<>();
        for (PolicyVersion request : requests) {
            Policy policy = request.policy();
            Policy old = livePolicy(policy.id());
            Change change = old == null ? Change.CREATED : old.equals(policy) ? Change.UNCHANGED : Change.UPDATED;
            if (change != Change.UNCHANGED) {
                changed.add(set(policy).row.current());
            }
            results.add(new PolicyResult(policy.id(), tables.book(policy.id()).version(), change));
        }
        if (!changed.isEmpty()) {
            tables.tellAll(new Event.PoliciesSet(List.copyOf(changed)));
        }
        return new Outcome.PoliciesApplied(results);
    }

    /** Leaves a tombstone with limit zero, so that its leases still count if the policy is created again. */
    Outcome delete(String policyId) {
        if (livePolicy(policyId) == null) {
            return new Refused(Cause.UNKNOWN, "there is no policy '" + policyId + "'");
        }
        Book book = tables.book(policyId);
        revise(book, book.policy(), true);
        tables.tellAll(new Event.PolicyDeleted(policyId, book.version()));
        tables.purgeIfDrained(book);
        return Outcome.APPLIED;
    }

    private Book set(Policy policy) {
        Book book = tables.books.get(policy.id());
        if (book == null) {
            book = new Book(new Row.PolicyRow(new PolicyVersion(policy, 1), false, 0, 0));
            tables.books.put(policy.id(), book);
            tables.add(book, Account.fullTemplate(policy.id(), policy.limit(), tables.nowNanos));
            tables.touch(book);
            return book;
        }
        boolean recreated = book.row.deleted();
        revise(book, policy, false);
        if (recreated) {
            // A new limit starts full, but for the part that old leases still hold.
            book.accounts.values().forEach(Account::fillPool);
        }
        return book;
    }

    private void revise(Book book, Policy policy, boolean deleted) {
        Limit oldLimit = book.limit();
        Limit limit = deleted ? Limit.ZERO : policy.limit();
        long version = book.version() + 1;
        long expiryFloor = book.row.expiryFloorNanos();
        Duration oldDuration = book.policy().leaseDuration();
        if (policy.leaseDuration().compareTo(oldDuration) < 0) {
            // A holder that is cut off still counts on the old duration.
            expiryFloor = Math.max(expiryFloor, tables.nowNanos + oldDuration.toNanos());
        }
        long loweredVersion = limit.isLowerThan(oldLimit) ? version : book.row.loweredVersion();
        book.row = new Row.PolicyRow(new PolicyVersion(policy, version), deleted, loweredVersion, expiryFloor);
        tables.touch(book);
        if (!limit.equals(oldLimit)) {
            for (Account account : book.accounts.values()) {
                account.setLimit(limit, tables.nowNanos);
                tables.touch(account);
            }
        }
    }

    private @Nullable Refused refusalOf(List<PolicyVersion> requests) {
        Map<String, Policy> incoming = new LinkedHashMap<>();
        for (PolicyVersion request : requests) {
            if (incoming.put(request.policy().id(), request.policy()) != null) {
                return refused(Cause.INVALID, request.policy().id(), "is given twice");
            }
        }
        long added = incoming.keySet().stream()
                .filter(id -> !tables.books.containsKey(id))
                .count();
        if (tables.books.size() + added > tables.caps.policies()) {
            return new Refused(Cause.FULL, "a cluster holds at most " + tables.caps.policies() + " policies");
        }
        for (PolicyVersion request : requests) {
            Refused refusal = refusalOf(request, incoming.keySet());
            if (refusal != null) {
                return refusal;
            }
        }
        return Replacements.onCycle(incoming.keySet(), id -> {
                    Policy policy = incoming.containsKey(id) ? incoming.get(id) : livePolicy(id);
                    return policy == null ? List.of() : policy.replaces();
                })
                .map(id -> refused(
                        Cause.INVALID, id, "replaces a policy that in turn replaces it, so neither would apply"))
                .orElse(null);
    }

    private @Nullable Refused refusalOf(PolicyVersion request, Set<String> incomingIds) {
        Policy policy = request.policy();
        Policy old = livePolicy(policy.id());
        if (policy.equals(old)) {
            return null;
        }
        if (old != null
                && request.version() != 0
                && request.version() != tables.book(policy.id()).version()) {
            return refused(
                    Cause.STALE_VERSION,
                    policy.id(),
                    "is at version " + tables.book(policy.id()).version() + ", not " + request.version()
                            + "; get it again, or leave out version to overwrite it");
        }
        for (String other : policy.replaces()) {
            boolean namedBefore = old != null && old.replaces().contains(other);
            if (!incomingIds.contains(other) && livePolicy(other) == null && !namedBefore) {
                return refused(Cause.INVALID, policy.id(), "replaces '" + other + "', which does not exist");
            }
        }
        return null;
    }

    private @Nullable Policy livePolicy(String id) {
        Book book = tables.books.get(id);
        return book == null || book.row.deleted() ? null : book.policy();
    }

    private static Refused refused(Cause cause, String policyId, String what) {
        return new Refused(cause, "policy '" + policyId + "' " + what);
    }
}
