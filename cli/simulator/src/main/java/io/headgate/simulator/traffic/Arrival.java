package io.headgate.simulator.traffic;

import io.headgate.agent.Request;
import io.headgate.model.policy.Attributes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One request.
 *
 * @param index its place in the source, which need not be in order of time
 * @param nanos since the start of the traffic
 * @param region null to have one drawn from the seed
 * @param attributes by the names that policies use, such as {@code tenant}; no value is empty
 */
public record Arrival(long index, long nanos, @Nullable String region, long cost, Map<String, String> attributes) {

    /** Throws IllegalArgumentException for what an agent would refuse as bad input. */
    public Request fill(Request request) {
        request.clear().cost(cost);
        attributes.forEach((name, value) -> {
            switch (name) {
                case Attributes.TENANT -> request.tenant(value);
                case Attributes.CREDENTIAL -> request.credential(value);
                case Attributes.USER -> request.user(value);
                case Attributes.IP -> request.ip(value);
                case Attributes.ROUTE -> request.route(value);
                default -> request.attribute(name, value);
            }
        });
        return request;
    }
}
