package io.headgate.agent.server;

import io.headgate.model.Endpoint;
import java.util.List;

/**
 * How to run one agent.
 *
 * @param http a loopback address; port zero takes any free port
 * @param maxTrackedKeys for each policy
 */
public record AgentServerConfig(String region, List<Endpoint> coordinators, Endpoint http, int maxTrackedKeys) {
    public AgentServerConfig {
        coordinators = List.copyOf(coordinators);
    }
}
