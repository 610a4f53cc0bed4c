package io.headgate.agent.http;

import io.headgate.agent.Request;
import java.util.Locale;
import java.util.regex.Pattern;

/** Sets the attributes that every HTTP front gives a request, in one spelling. */
public final class HttpAttributes {
    public static final String METHOD = "method";
    public static final String HOST = "host";

    private static final Pattern AFTER_THE_HOST = Pattern.compile("\\.?(:[0-9]*)?$");

    private HttpAttributes() {}

    public static void method(Request request, String method) {
        request.attribute(METHOD, method.toUpperCase(Locale.ROOT));
    }

    public static void host(Request request, String hostAndPort) {
        request.attribute(
                HOST, AFTER_THE_HOST.matcher(hostAndPort).replaceFirst("").toLowerCase(Locale.ROOT));
    }

    /** From an address as a socket shows it, which may name a network interface after a percent sign. */
    public static void peer(Request request, String address) {
        int zone = address.indexOf('%');
        request.ip(address.substring(
                address.startsWith("[") ? 1 : 0,
                zone >= 0 ? zone : address.length() - (address.endsWith("]") ? 1 : 0)));
    }
}
