package io.headgate.agent.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headgate.agent.Request;
import io.headgate.agent.http.HttpAttributes;
import io.headgate.agent.http.Routes;
import io.headgate.model.policy.Attributes;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Reads the request that a gateway asks about from its headers. Gateways pass on the client's headers too, so only
 * those that the operator has named are read, beside the four that a gateway sets. All event loops share it.
 */
final class ForwardedRequests {
    private static final String COST = "cost";
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[0-9]{1,18}");

    private final Map<String, String> headerOf = new LinkedHashMap<>();
    private final ForwardedFor forwardedFor;

    /** Throws {@link IllegalArgumentException} for an option that could never work. */
    ForwardedRequests(Map<String, String> namedHeaders, List<String> trustedProxies) {
        forwardedFor = new ForwardedFor(trustedProxies);
        namedHeaders.forEach((given, header) -> {
            String attribute = given.strip().equalsIgnoreCase(COST) ? COST : Attributes.canonical(given.strip());
            if (header.isBlank() || HttpHeaderValidationUtil.validateToken(header.strip()) >= 0) {
                throw new IllegalArgumentException("'" + header + "' cannot be the name of a header");
            }
            if (headerOf.put(attribute, header.strip()) != null) {
                throw new IllegalArgumentException("two headers are named for " + attribute);
            }
        });
        headerOf.putIfAbsent(Attributes.ROUTE, "X-Forwarded-Uri");
        headerOf.putIfAbsent(Attributes.IP, "X-Forwarded-For");
        headerOf.putIfAbsent(HttpAttributes.METHOD, "X-Forwarded-Method");
        headerOf.putIfAbsent(HttpAttributes.HOST, "X-Forwarded-Host");
        Request trial = new Request();
        headerOf.keySet().forEach(attribute -> set(trial, attribute, attribute.equals(COST) ? "1" : "::1"));
    }

    /** With no address in the headers, the caller's own stands in, so that a limit on addresses still applies. */
    Request read(HttpHeaders headers, Supplier<String> callerAddress) throws BadRequest {
        Request request = new Request();
        for (Map.Entry<String, String> source : headerOf.entrySet()) {
            String attribute = source.getKey();
            String header = source.getValue();
            List<String> values = headers.getAll(header);
            if (values.size() > 1 && !attribute.equals(Attributes.IP)) {
                // The back end might read the other one.
                throw new BadRequest(header, "given twice");
            }
            String value = new String(String.join(",", values).getBytes(ISO_8859_1), UTF_8);
            try {
                if (!value.isEmpty()) {
                    set(request, attribute, value);
                } else if (attribute.equals(Attributes.IP)) {
                    request.ip(callerAddress.get());
                } else if (attribute.equals(Attributes.ROUTE)) {
                    // Without it route policies would silently not apply. And no page of another site can send it.
                    throw new BadRequest(header, "missing; the gateway must put the request's path in this header");
                }
            } catch (IllegalArgumentException e) {
                throw new BadRequest(header, String.valueOf(e.getMessage()));
            }
        }
        return request;
    }

    private void set(Request request, String attribute, String value) {
        switch (attribute) {
            case Attributes.TENANT -> request.tenant(value);
            case Attributes.CREDENTIAL -> request.credential(value);
            case Attributes.USER -> request.user(value);
            case Attributes.IP -> request.ip(forwardedFor.client(value));
            case Attributes.ROUTE -> request.route(Routes.of(value));
            case COST -> request.cost(wholeNumber(value));
            case HttpAttributes.METHOD -> HttpAttributes.method(request, value);
            case HttpAttributes.HOST -> HttpAttributes.host(request, value);
            default -> request.attribute(attribute, value);
        }
    }

    private static long wholeNumber(String value) {
        if (!WHOLE_NUMBER.matcher(value).matches()) {
            throw new IllegalArgumentException("must be a whole number of 1 to 18 digits");
        }
        return Long.parseLong(value);
    }
}
