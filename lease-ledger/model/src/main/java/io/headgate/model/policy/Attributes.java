package io.headgate.model.policy;

import java.util.Locale;
import java.util.Map;

/** The names of what a request can carry. */
public final class Attributes {
    public static final String TENANT = "tenant";
    public static final String CREDENTIAL = "credential";
    public static final String USER = "user";
    public static final String IP = "ip";
    public static final String ROUTE = "route";

    /** Not an attribute: the scope that has none. */
    public static final String GLOBAL = "global";

    public static final int MAX_NAME_CHARS = 128;
    public static final int MAX_VALUE_CHARS = 8_192;

    private static final Map<String, String> RESERVED = Map.of(
            TENANT,
            TENANT,
            "tenant_id",
            TENANT,
            CREDENTIAL,
            CREDENTIAL,
            "credential_id",
            CREDENTIAL,
            USER,
            USER,
            "user_id",
            USER,
            IP,
            IP,
            ROUTE,
            ROUTE,
            GLOBAL,
            GLOBAL);

    private Attributes() {}

    /** Maps other spellings of the built-in names, such as {@code Tenant} and {@code tenant_id}, to the usual one. */
    public static String canonical(String name) {
        return RESERVED.getOrDefault(name.toLowerCase(Locale.ROOT), name);
    }

    /** Whether the name is a spelling of a built-in one, and so cannot be a custom attribute. */
    public static boolean isReserved(String name) {
        return RESERVED.containsKey(name.toLowerCase(Locale.ROOT));
    }

    /** Whether a policy's exact values for this attribute are stored only as keyed digests. */
    public static boolean isSensitive(String name) {
        return name.equals(CREDENTIAL) || name.equals(USER) || name.equals(IP);
    }
}
