package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Action;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the policies that apply to a request, and its key under each, exactly as an agent does. It is for tools such as
 * the simulator, is not thread-safe, and may change in any release.
 */
public final class PolicyMatcher {
    /** What {@link #match} gives for a request that is blocked. */
    public static final int BLOCKED = -1;

    private final RuleSet rules;
    private final Charges charges = new Charges(new Subject(), 0);

    public PolicyMatcher(List<Policy> policies, String region, KeyDigest digest) {
        List<Rule> compiled = new ArrayList<>();
        for (int i = 0; i < policies.size(); i++) {
            if (policies.get(i).rollout().includes(region)) {
                PolicyVersion version = new PolicyVersion(policies.get(i), 1);
                compiled.add(new Rule(
                        Allowance.of(
                                version,
                                new Allowance.Context(region, new Validity(0), new Calendar(), 1, lease -> {}),
                                i),
                        version,
                        digest));
            }
        }
        rules = new RuleSet(compiled, digest);
    }

    /** Returns how many enforced limits apply, or {@link #BLOCKED}. The other methods describe them, until the next call. */
    public int match(Request request) {
        rules.match(request, charges);
        Charge overriding = charges.plain ? null : charges.sortOut(() -> 0);
        return overriding != null && overriding.rule.action == Action.BLOCK ? BLOCKED : charges.count();
    }

    /** The position of the policy in the list that was given. */
    public int policyIndex(int match) {
        return (int) charges.get(match).allowance.lockOrder;
    }

    /** Equal for the requests that share one key of that policy. */
    public long key(int match) {
        return charges.get(match).key;
    }
}
