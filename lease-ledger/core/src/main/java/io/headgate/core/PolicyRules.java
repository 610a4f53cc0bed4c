package io.headgate.core;

import io.headgate.model.AccountId;
import io.headgate.model.log.Block;
import io.headgate.model.log.Outcome.Cause;
import io.headgate.model.log.Outcome.Refused;
import io.headgate.model.log.Row;
import io.headgate.model.policy.Enforcement;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.policy.Replacements;
import io.headgate.model.stream.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How policies are created, changed and deleted. A change costs one step for each account, and none for other keys. */
final class PolicyRules {
    private static final long MAX_EVENT_BYTES = 1 << 20;

    private final Tables tables;

    PolicyRules(Tables tables) {
        this.tables = tables;
    }

    /** Gives each policy a new version, and tells the holders. */
    List<PolicyVersion> set(List<Policy> policies) {
        Set<String> regions = new TreeSet<>();
        tables.holders.values().forEach(holder -> regions.add(holder.region));
        List<PolicyVersion> versions = new ArrayList<>();
        policies.forEach(policy -> versions.add(set(policy, regions).row.current()));
        eventsFor(versions).forEach(tables::tellAll);
        return versions;
    }

    /** As few events as a message can hold. */
    static List<Event> eventsFor(List<PolicyVersion> versions) {
        List<Event> events = new ArrayList<>();
        for (Iterator<PolicyVersion> rest = versions.iterator(); rest.hasNext(); ) {
            events.add(new Event.PoliciesSet(Sizes.first(rest, Integer.MAX_VALUE, MAX_EVENT_BYTES, Sizes::of)));
        }
        return events;
    }

    /** Leaves a tombstone with limit zero, so that its leases still count if the policy is created again. */
    PolicyVersion delete(String policyId) {
        Book book = tables.book(policyId);
        revise(book, book.policy(), true);
        tables.tellAll(new Event.PolicyDeleted(policyId, book.version()));
        tables.purgeIfDrained(book);
        return book.row.current();
    }

    private Book set(Policy policy, Set<String> regions) {
        Book book = tables.books.get(policy.id());
        if (book == null) {
            book = new Book(new Row.PolicyRow(
                    new PolicyVersion(policy, tables.history.lastVersion(policy.id()) + 1), false, 0, 0, 0, 0));
            tables.books.put(policy.id(), book);
            tables.touch(book);
        } else {
            boolean recreated = book.row.deleted() || !book.policy().action().hasLimit();
            revise(book, policy, false);
            if (recreated) {
                // A new limit starts full, but for the part that old leases still hold.
                book.accounts.values().forEach(Account::fillPool);
            }
        }
        if (policy.enforcement() == Enforcement.GLOBAL && policy.action().hasLimit() && book.standing.isEmpty()) {
            tables.add(book, Account.full(AccountId.template(policy.id()), book, tables.nowNanos));
        }
        for (String region : regions) {
            tables.provide(book, region);
        }
        return book;
    }

    private void revise(Book book, Policy policy, boolean deleted) {
        Row.PolicyRow old = book.row;
        Policy was = book.policy();
        long version = book.version() + 1;
        boolean lowered = !old.deleted()
                && (deleted
                        || policy.limit().isLowerThan(was.limit())
                        || policy.reserve().isLowerThan(was.reserve())
                        || !policy.algorithm().equals(was.algorithm()));
        boolean shortened = policy.leaseDuration().compareTo(was.leaseDuration()) < 0
                || policy.reserveDuration().compareTo(was.reserveDuration()) < 0;
        book.row = new Row.PolicyRow(
                new PolicyVersion(policy, version),
                deleted,
                lowered ? version : old.loweredVersion(),
                floor(old.expiryFloorNanos(), was.leaseDuration(), policy.leaseDuration()),
                floor(old.reserveFloorNanos(), was.reserveDuration(), policy.reserveDuration()),
                shortened ? tables.nowNanos : old.shortenedAtNanos());
        tables.touch(book);
        boolean sameLimit = deleted == old.deleted()
                && policy.limit().equals(was.limit())
                && policy.algorithm().equals(was.algorithm());
        for (Account account : (sameLimit ? book.standing : book.accounts).values()) {
            account.revise(book.limitOf(account.id), policy.algorithm(), tables.now());
            tables.touch(account);
        }
    }

    /** A holder that is cut off still counts on the old duration. */
    private long floor(long floorNanos, Duration old, Duration duration) {
        return duration.compareTo(old) < 0 ? Math.max(floorNanos, tables.nowNanos + old.toNanos()) : floorNanos;
    }

    @Nullable
    Refused refusalOf(List<PolicyVersion> requests) {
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
        if (Block.isId(policy.id())) {
            return refused(Cause.INVALID, policy.id(), "has an id that is kept for emergency blocks; choose another");
        }
        if (policy.equals(old)) {
            return null;
        }
        long version = tables.history.lastVersion(policy.id());
        if (version != 0 && request.version() != 0 && request.version() != version) {
            return refused(
                    Cause.STALE_VERSION,
                    policy.id(),
                    old == null
                            ? "was deleted in version " + version + "; leave out version to create it again"
                            : "is at version " + version + ", not " + request.version()
                                    + "; get it again, or leave out version to overwrite it");
        }
        Book book = tables.books.get(policy.id());
        String unchangeable = book == null ? null : unchangeableField(book.policy(), policy);
        if (unchangeable != null) {
            // Its leases count against one kind of allowance, and would escape the other.
            return old != null
                    ? refused(
                            Cause.INVALID,
                            policy.id(),
                            "cannot change its " + unchangeable
                                    + "; give the new policy another id, and then delete this one")
                    : refused(
                            Cause.NOT_NOW,
                            policy.id(),
                            "had another " + unchangeable
                                    + ", and an agent still holds a lease of it; wait for that to expire, or use another id");
        }
        for (String other : policy.replaces()) {
            boolean namedBefore = old != null && old.replaces().contains(other);
            if (!incomingIds.contains(other) && livePolicy(other) == null && !namedBefore) {
                return refused(Cause.INVALID, policy.id(), "replaces '" + other + "', which does not exist");
            }
        }
        return null;
    }

    private static @Nullable String unchangeableField(Policy was, Policy policy) {
        if (was.enforcement() != policy.enforcement()) {
            return "enforcement";
        }
        return was.algorithm().wireName().equals(policy.algorithm().wireName()) ? null : "algorithm";
    }

    private @Nullable Policy livePolicy(String id) {
        PolicyVersion live = tables.inForce(id);
        return live == null ? null : live.policy();
    }

    static Refused refused(Cause cause, String policyId, String what) {
        return new Refused(cause, "policy '" + policyId + "' " + what);
    }
}
