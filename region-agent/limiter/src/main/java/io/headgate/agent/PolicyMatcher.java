package io.headgate.agent;

import io.headgate.model.KeyDigest;
import io.headgate.model.policy.Policy;
import io.headgate.model.policy.PolicyVersion;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the policies that apply to a request, and its key under each, exactly as an agent does. It is for tools such as
 * the simulator, is not thread-safe, and may change in any release.
 */
public final class PolicyMatcher {
    private static final KeyDigest DIGEST = new KeyDigest(0, 0);

    private final RuleSet rules;
    private final Charges charges = new Charges();

    public PolicyMatcher(List<Policy> policies) {
        List<Rule> compiled = new ArrayList<>();
        for (Policy policy : policies) {
            Allowance unleased =
                    new Allowance(new PolicyVersion(policy, 1), "", compiled.size(), new Validity(0), 1, lease -> {});
            compiled.add(new Rule(unleased, DIGEST));
        }
        rules = new RuleSet(compiled, DIGEST);
    }

    /** Returns how many policies apply. The other methods describe them, until the next call. */
    public int match(Request request) {
        rules.match(request, charges);
        return charges.count();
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
