package io.headgate.agent.server;

import io.headgate.model.Address;
import io.headgate.model.policy.Attributes;
import io.headgate.model.policy.ValuePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the client's address in {@code X-Forwarded-For}, to which each proxy appends the address that called it. */
final class ForwardedFor {
    /** Some load balancers add the client's port. */
    private static final Pattern WITH_PORT = Pattern.compile("\\[([^]]*)](?::[0-9]+)?|([^:]*):[0-9]+");

    private final List<ValuePattern> trusted = new ArrayList<>();

    ForwardedFor(List<String> trustedProxies) {
        for (String proxy : trustedProxies) {
            try {
                trusted.add(ValuePattern.parse(
                        Attributes.IP,
                        proxy.contains("/") ? proxy.strip() : proxy.strip() + (proxy.contains(":") ? "/128" : "/32")));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("the trusted proxy '" + proxy + "': " + e.getMessage(), e);
            }
        }
    }

    /**
     * The gateway wrote the last entry, and each trusted proxy the one before its own. Whatever is further left, the
     * client may have made up, so it is not even parsed.
     *
     * @throws IllegalArgumentException if an entry that counts is not an address
     */
    String client(String hops) {
        int end = hops.length();
        while (true) {
            int comma = hops.lastIndexOf(',', end - 1);
            String hop = withoutPort(hops.substring(comma + 1, end).strip());
            if (!isTrusted(Address.parse(hop)) || comma < 0) {
                return hop;
            }
            end = comma;
        }
    }

    private boolean isTrusted(Address address) {
        for (ValuePattern proxy : trusted) {
            if (proxy instanceof ValuePattern.Cidr network
                    ? network.contains(address)
                    : proxy.equals(new ValuePattern.Host(address))) {
                return true;
            }
        }
        return false;
    }

    private static String withoutPort(String hop) {
        Matcher parts = WITH_PORT.matcher(hop);
        return parts.matches() ? Objects.requireNonNullElse(parts.group(1), parts.group(2)) : hop;
    }
}
