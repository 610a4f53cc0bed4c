package io.headgate.model.policy;

import io.headgate.model.stream.AgentMessage;
import java.util.List;

/**
 * Where a policy applies so far. Elsewhere it is as if it did not exist, so it replaces nothing there.
 *
 * @param regions empty for all
 * @param basisPoints the part of the keys, in hundredths of a percent. A key that is in stays in as this rises
 */
public record Rollout(List<String> regions, int basisPoints) {
    public static final int WHOLE = 10_000;
    public static final Rollout EVERYWHERE = new Rollout(List.of(), WHOLE);
    public static final int MAX_REGIONS = 1_024;

    public Rollout {
        regions = regions.stream().sorted().distinct().toList();
        if (basisPoints < 0 || basisPoints > WHOLE) {
            throw new InvalidPolicyException("rollout", "percent must be from 0 to 100");
        }
        if (regions.size() > MAX_REGIONS) {
            throw new InvalidPolicyException("rollout", "may name at most " + MAX_REGIONS + " regions");
        }
        try {
            regions.forEach(region -> AgentMessage.Hello.checkNames(region, ""));
        } catch (IllegalArgumentException e) {
            throw new InvalidPolicyException("rollout", String.valueOf(e.getMessage()));
        }
    }

    public boolean includes(String region) {
        return regions.isEmpty() || regions.contains(region);
    }
}
