package io.headgate.model.view;

import java.util.List;
import java.util.OptionalLong;

/**
 * How far a policy's latest version has spread.
 *
 * @param loweredVersion the latest version that lowered the limit, or zero
 */
public record PolicyStatus(String id, long version, boolean deleted, long loweredVersion, List<AtAgent> agents) {
    /**
     * One holder.
     *
     * @param version the newest that it has acknowledged, or zero if there is none or that is not known
     * @param aboveLimit it may still admit at the limit from before the lowering
     * @param aboveLimitForNanos how long that can last if it is never heard from again, or -1 if no lease bounds it
     */
    public record AtAgent(
            String name,
            String region,
            long holderId,
            boolean connected,
            long version,
            boolean aboveLimit,
            long aboveLimitForNanos) {}

    public long agentsUpToDate() {
        return agents.stream().filter(agent -> agent.version() == version).count();
    }

    public boolean loweringHasTakenHold() {
        return agents.stream().noneMatch(AtAgent::aboveLimit);
    }

    /** How long the lowering can take if the agents that lack it stay cut off. Empty if no lease bounds that. */
    public OptionalLong loweringHoldsWithinNanos() {
        return agents.stream().anyMatch(agent -> agent.aboveLimitForNanos() < 0)
                ? OptionalLong.empty()
                : OptionalLong.of(agents.stream()
                        .mapToLong(AtAgent::aboveLimitForNanos)
                        .max()
                        .orElse(0));
    }
}
