package io.headgate.agent.server;

import io.headgate.agent.http.HeaderStyle;
import java.util.List;
import java.util.Map;

/**
 * What an operator may choose about the HTTP front.
 *
 * @param forwardAuthHeaders for an attribute, or for {@code cost}, the header that forward auth reads it from
 * @param trustedProxies addresses and networks of the proxies in front of the gateway
 */
public record HttpOptions(
        Map<String, String> forwardAuthHeaders, List<String> trustedProxies, HeaderStyle headerStyle) {
    public static final HttpOptions DEFAULT = new HttpOptions(Map.of(), List.of(), HeaderStyle.NONE);

    public HttpOptions {
        forwardAuthHeaders = Map.copyOf(forwardAuthHeaders);
        trustedProxies = List.copyOf(trustedProxies);
        // Refuses what could never work, before a server has started.
        new ForwardedRequests(forwardAuthHeaders, trustedProxies);
    }
}
