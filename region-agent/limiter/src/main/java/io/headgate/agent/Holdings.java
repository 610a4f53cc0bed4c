package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.Limit;
import io.headgate.model.policy.PolicyVersion;
import io.headgate.model.stream.Event;
import io.headgate.model.stream.LeaseReturn;
import io.headgate.model.stream.Outlook;
import io.headgate.model.stream.Recall;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What one holder has, built from its events. A dismissed agent starts another. Control thread only. */
final class Holdings {
    final Validity validity;
    final Returns returns = new Returns();

    private final Map<String, Allowance> allowances = new LinkedHashMap<>();
    private final Map<String, Rule> rules = new LinkedHashMap<>();
    private final int maxKeys;
    private final LongSupplier clock;
    private final Reviews reviews;

    private KeyDigest digest = new KeyDigest(0, 0);
    private long allowancesMade;
    private long accounts;
    private boolean complete;
    private boolean rulesChanged;

    Holdings(int maxKeys, LongSupplier clock, Reviews reviews) {
        this.maxKeys = maxKeys;
        this.clock = clock;
        this.reviews = reviews;
        this.validity = new Validity(clock.getAsLong());
    }

    Collection<Allowance> allowances() {
        return allowances.values();
    }

    long accounts() {
        return accounts;
    }

    void apply(Event event) {
        if (event instanceof Event.Renewed renewed) {
            validity.renewed(renewed.sentAtNanos());
            rulesChanged |= !complete;
            complete = true;
        } else if (event instanceof Event.Granted granted) {
            Allowance allowance = allowance(granted.account().policyId());
            allowance.grant(granted, clock);
            reviews.reportSoon(allowance, granted.account());
        } else if (event instanceof Event.ReturnConfirmed confirmed) {
            HeldLease lease = allowance(confirmed.account().policyId())
                    .leaseOf(confirmed.account().key());
            if (lease != null && lease.id == confirmed.leaseId()) {
                returns.confirmed(lease, confirmed.serial());
            }
        } else if (event instanceof Event.Forked forked) {
            allowance(forked.account().policyId()).fork(forked.account(), forked.leaseId(), clock);
            accounts++;
        } else if (event instanceof Event.Closed closed) {
            allowance(closed.account().policyId()).close(closed.account().key(), clock);
            accounts--;
        } else if (event instanceof Event.Expired expired) {
            allowance(expired.policyId()).expire(clock);
        } else if (event instanceof Event.PoliciesSet set) {
            set.policies().forEach(this::set);
        } else if (event instanceof Event.PolicyDeleted deleted) {
            Allowance allowance = allowance(deleted.policyId());
            allowance.revise(new PolicyVersion(allowance.current.policy(), deleted.version()), Limit.ZERO, clock);
            rules.remove(deleted.policyId());
            rulesChanged = true;
        } else if (event instanceof Event.PolicyPurged purged) {
            Allowance allowance = allowance(purged.policyId());
            allowance.retired = true;
            accounts -= allowance.accounts(clock);
            allowances.remove(purged.policyId());
        } else if (event instanceof Event.Welcomed welcomed) {
            digest = welcomed.digest();
        }
    }

    void advise(List<Recall> recalls, List<Outlook> outlooks) {
        for (Outlook outlook : outlooks) {
            Allowance allowance = allowances.get(outlook.account().policyId());
            if (allowance != null) {
                reviews.expect(allowance, outlook);
            }
        }
        for (Recall recall : recalls) {
            Allowance allowance = allowances.get(recall.account().policyId());
            if (allowance != null) {
                allowance.recall(recall, clock);
                reviews.reportSoon(allowance, recall.account());
            }
        }
    }

    /** The rules to decide by, if they have changed. There are none until the whole list of policies has come. */
    @Nullable
    RuleSet takeChangedRules() {
        if (!complete || !rulesChanged) {
            return null;
        }
        rulesChanged = false;
        return new RuleSet(rules.values(), digest);
    }

    /** The totals to send now. */
    List<LeaseReturn> takeReturns(long nowNanos) {
        return returns.take(nowNanos).stream()
                .map(lease -> new LeaseReturn(
                        lease.account,
                        lease.id,
                        allowance(lease.account.policyId()).current.version(),
                        lease.returned))
                .toList();
    }

    /** Stops every lease for good. */
    void retire() {
        validity.revoke(clock.getAsLong());
        allowances.values().forEach(allowance -> allowance.retired = true);
    }

    private void set(PolicyVersion version) {
        Allowance allowance = allowances.computeIfAbsent(
                version.policy().id(), id -> new Allowance(version, allowancesMade++, validity, maxKeys, returns::add));
        allowance.revise(version, version.policy().limit(), clock);
        rules.put(allowance.policyId, new Rule(allowance, digest));
        rulesChanged = true;
    }

    private Allowance allowance(String policyId) {
        return Objects.requireNonNull(allowances.get(policyId), "an event names an unknown policy");
    }
}
