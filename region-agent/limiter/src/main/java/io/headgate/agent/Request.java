package io.headgate.agent;

import io.headgate.model.Address;
import io.headgate.model.Units;
import io.headgate.model.policy.Attributes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a decision is about. Every part is optional, and the cost is 1 unless set. A request can be filled again and
 * reused, so that deciding allocates nothing; a decision only reads it. Null or empty text unsets a part.
 *
 * <p>Setters throw {@link IllegalArgumentException}, with a message that names the field and never the value.
 */
public final class Request {
    public static final int MAX_ATTRIBUTES = 48;
    public static final int MAX_DESCRIPTORS = 256;

    /** The built-in attributes, by position. Custom attributes follow them. */
    static final List<String> BUILT_IN =
            List.of(Attributes.TENANT, Attributes.CREDENTIAL, Attributes.USER, Attributes.ROUTE, Attributes.IP);

    static final int IP = 4;
    static final int FIRST_CUSTOM = 5;

    private static final String[] NO_NAMES = {};

    private @Nullable String[] values = new String[FIRST_CUSTOM];
    private String[] names = NO_NAMES;
    private int customCount;
    private @Nullable Address address;
    private long cost = 1;
    private String domain = "";
    private List<Descriptor> descriptors = List.of();
    private boolean costStated;

    public Request tenant(@Nullable String tenantId) {
        return set(0, "tenant_id", tenantId);
    }

    public Request credential(@Nullable String credentialId) {
        return set(1, "credential_id", credentialId);
    }

    public Request user(@Nullable String userId) {
        return set(2, "user_id", userId);
    }

    public Request route(@Nullable String route) {
        return set(3, "route", route);
    }

    /** An IPv4 or IPv6 literal. Every spelling of one address is the same key. */
    public Request ip(@Nullable String ip) {
        try {
            address = ip == null || ip.isEmpty() ? null : Address.parse(ip);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("ip is " + e.getMessage(), e);
        }
        return set(IP, "ip", ip);
    }

    /** The tokens to spend. Zero checks without spending. */
    public Request cost(long tokens) {
        if (tokens < 0) {
            throw new IllegalArgumentException("cost must not be negative");
        }
        cost = tokens;
        costStated = true;
        return this;
    }

    public Request attribute(String name, @Nullable String value) {
        int position = positionOf(name);
        if (position >= 0) {
            return set(position, "an attribute", value);
        }
        if (name.isEmpty() || name.length() > Attributes.MAX_NAME_CHARS) {
            throw new IllegalArgumentException(
                    "an attribute name must have 1 to " + Attributes.MAX_NAME_CHARS + " characters");
        }
        if (Attributes.isReserved(name)) {
            throw new IllegalArgumentException("the attribute name '" + name + "' is reserved; use the field for it");
        }
        if (customCount == MAX_ATTRIBUTES) {
            throw new IllegalArgumentException("a request has at most " + MAX_ATTRIBUTES + " attributes");
        }
        if (customCount == names.length) {
            names = Arrays.copyOf(names, 2 * customCount + 2);
            values = Arrays.copyOf(values, FIRST_CUSTOM + names.length);
        }
        set(FIRST_CUSTOM + customCount, "an attribute", value);
        names[customCount++] = name;
        return this;
    }

    /**
     * Makes it a call to Envoy's rate limit service. The descriptors are matched against the domain's tree and, as attributes,
     * against every other policy. Each has its own cost, and {@link Decision#statuses} says what became of it.
     */
    public Request descriptors(String envoyDomain, List<Descriptor> given) {
        if (envoyDomain.isEmpty()) {
            throw new IllegalArgumentException("domain must not be empty");
        }
        if (given.isEmpty() || given.size() > MAX_DESCRIPTORS) {
            throw new IllegalArgumentException("descriptors must have 1 to " + MAX_DESCRIPTORS + " items");
        }
        domain = envoyDomain;
        descriptors = List.copyOf(given);
        return this;
    }

    /** Makes it as new. */
    public Request clear() {
        Arrays.fill(values, null);
        customCount = 0;
        address = null;
        cost = 1;
        if (!descriptors.isEmpty()) {
            descriptors = List.of();
        }
        costStated = false;
        return this;
    }

    Request copy() {
        Request copy = new Request();
        copy.values = values.clone();
        copy.names = names.clone();
        copy.customCount = customCount;
        copy.address = address;
        copy.cost = cost;
        copy.domain = domain;
        copy.descriptors = descriptors;
        copy.costStated = costStated;
        return copy;
    }

    long costMicros() {
        return micros(cost);
    }

    /** Any cost above the largest burst is refused alike, so it is clamped rather than left to overflow. */
    static long micros(long tokens) {
        return Math.min(tokens, Units.MAX_BURST_TOKENS + 1) * Units.MICROS_PER_TOKEN;
    }

    String domain() {
        return domain;
    }

    List<Descriptor> descriptors() {
        return descriptors;
    }

    /** The value of an attribute with its usual name. */
    @Nullable
    String valueOf(String name) {
        int position = anyPositionOf(name);
        return position < 0 ? null : values[position];
    }

    /**
     * Sets an attribute with its usual name, unless it cannot be. A descriptor's value may come from a client, and an error
     * would have Envoy admit the request, so it has no cap on length.
     */
    void offer(String name, String value) {
        try {
            if (name.equals(Attributes.IP)) {
                ip(value);
                return;
            }
            if (anyPositionOf(name) < 0) {
                attribute(name, null);
            }
            values[anyPositionOf(name)] = value;
        } catch (IllegalArgumentException notAnAddressOrTooMany) {
            // The policies that need this attribute do not apply.
        }
    }

    private int anyPositionOf(String name) {
        int builtIn = BUILT_IN.indexOf(name);
        return builtIn >= 0 ? builtIn : positionOf(name);
    }

    /** Such a request is likely to be settled. */
    boolean statesCost() {
        return costStated;
    }

    /** The position of a custom attribute, or -1. */
    int positionOf(String name) {
        for (int i = 0; i < customCount; i++) {
            if (names[i].equals(name)) {
                return FIRST_CUSTOM + i;
            }
        }
        return -1;
    }

    @Nullable
    String valueAt(int position) {
        return values[position];
    }

    @Nullable
    Address address() {
        return address;
    }

    private Request set(int position, String field, @Nullable String value) {
        if (value != null && value.length() > Attributes.MAX_VALUE_CHARS) {
            throw new IllegalArgumentException(
                    field + " may have at most " + Attributes.MAX_VALUE_CHARS + " characters");
        }
        values[position] = value == null || value.isEmpty() ? null : value;
        return this;
    }
}
