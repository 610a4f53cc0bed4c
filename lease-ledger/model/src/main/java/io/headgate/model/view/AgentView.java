package io.headgate.model.view;

/** One holder. {@code connected} says whether the leader has its stream and has heard from it lately. */
public record AgentView(
        long holderId, String region, String name, boolean connected, long sinceRenewalNanos, long leases) {}
