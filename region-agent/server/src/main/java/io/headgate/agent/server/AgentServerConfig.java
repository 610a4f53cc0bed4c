package io.headgate.agent.server;

import io.headgate.agent.Limiter;
import io.headgate.model.Endpoint;
import io.headgate.tls.BearerToken;
import io.headgate.tls.Tls;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to run one agent.
 *
 * @param http port zero takes any free port
 * @param maxTrackedKeys for each policy
 */
public record AgentServerConfig(
        String region,
        List<Endpoint> coordinators,
        Endpoint http,
        int maxTrackedKeys,
        Duration maxPolicyAge,
        Security security,
        HttpOptions options) {

    /**
     * What the agent shows, and what it asks for.
     *
     * @param tls for the coordinators and, if it has a certificate, for the HTTP listener
     * @param token shown to the coordinators
     * @param trustsHttp the HTTP listener has no TLS and asks for no credentials, wherever it is
     */
    public record Security(@Nullable Tls tls, @Nullable BearerToken token, boolean trustsHttp) {
        public static final Security NONE = new Security(null, null, false);
    }

    public AgentServerConfig {
        coordinators = List.copyOf(coordinators);
    }

    /** An agent on loopback that shows and asks for no credentials. */
    public AgentServerConfig(String region, List<Endpoint> coordinators, Endpoint http, int maxTrackedKeys) {
        this(
                region,
                coordinators,
                http,
                maxTrackedKeys,
                Limiter.DEFAULT_MAX_POLICY_AGE,
                Security.NONE,
                HttpOptions.DEFAULT);
    }

    public AgentServerConfig with(HttpOptions other) {
        return new AgentServerConfig(region, coordinators, http, maxTrackedKeys, maxPolicyAge, security, other);
    }
}
