package io.headgate.simulator.run;

import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.Policy;
import java.util.List;

/**
 * One allowance.
 *
 * @param values one for each attribute of the policy's scope, as the first request spelt them
 * @param holder the region or agent that it belongs to, or empty under global enforcement
 */
public record Key(Policy policy, List<String> values, String holder) {
    @Override
    public String toString() {
        return (values.isEmpty() ? Attributes.GLOBAL : String.join(", ", values))
                + (holder.isEmpty() ? "" : " (" + holder + ")");
    }
}
