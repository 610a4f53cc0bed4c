package io.headgate.model;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and port. Port zero asks a listener for any free port. */
public record Endpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([A-Za-z0-9._-]+)):([0-9]{1,5})");

    public Endpoint {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("port " + port + " is not from 0 to 65535");
        }
    }

    public static Endpoint parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not HOST:PORT, like 127.0.0.1:7470 or [::1]:7470");
        }
        return new Endpoint(form.group(form.group(1) != null ? 1 : 2), Integer.parseInt(form.group(3)));
    }

    public static List<Endpoint> parseList(String commaSeparated) {
        return Arrays.stream(commaSeparated.split(",", -1)).map(Endpoint::parse).toList();
    }

    /** Whether the host resolves to this machine's loopback. It may wait for a name server. */
    public boolean isLoopback() {
        InetSocketAddress address = new InetSocketAddress(host, port);
        return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }

    /** The address to listen on. */
    public InetSocketAddress socketAddress() {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new StartupException("cannot listen on " + this + ": no such host");
        }
        return address;
    }

    /** The address for a listener that has no authentication, which must not be beyond loopback. */
    public InetSocketAddress loopbackAddress() {
        if (!isLoopback()) {
            throw new StartupException("cannot listen on " + this
                    + ": this listener has no authentication, so use a loopback address such as 127.0.0.1");
        }
        return socketAddress();
    }

    @Override
    public String toString() {
        return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
    }
}
