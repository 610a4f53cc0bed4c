package io.headgate.serving;

import io.headgate.model.Endpoint;
import io.headgate.model.StartupException;
import io.headgate.model.access.Credential;
import io.headgate.model.access.Identity;
import io.headgate.model.access.TokenHash;
import io.headgate.tls.Peer;
import io.headgate.tls.Tls;
import org.jspecify.annotations.Nullable;

/** Where a listener binds, and whether it is secured. A secured one speaks TLS and asks for credentials. */
public final class Port {
    private static final String BEARER = "Bearer ";
    private static final Credential TRUSTED = new Credential.Trusted();
    private static final Credential MISSING = new Credential.Missing();

    private final Endpoint address;
    private final @Nullable Tls tls;

    private Port(Endpoint address, @Nullable Tls tls) {
        this.address = address;
        this.tls = tls;
    }

    public static Port loopback(Endpoint address) {
        address.loopbackAddress();
        return new Port(address, null);
    }

    /**
     * A server with a certificate secures every port whose network is not trusted.
     *
     * @param trustFlag the option that sets {@code trusted}
     * @throws StartupException if the port would be open beyond loopback, and nobody has said that it may
     */
    public static Port of(Endpoint address, @Nullable Tls tls, boolean trusted, String trustFlag) {
        if (trusted) {
            return new Port(address, null);
        }
        if (tls != null && tls.hasCertificate()) {
            return new Port(address, tls);
        }
        if (!address.isLoopback()) {
            throw new StartupException(address + " is beyond loopback, where TLS and credentials are needed: give"
                    + " --tls-dir (see 'headgate certs --help'), or " + trustFlag
                    + " if everyone on that network is trusted");
        }
        return new Port(address, null);
    }

    public Endpoint address() {
        return address;
    }

    /** Null unless the port is secured. */
    public @Nullable Tls tls() {
        return tls;
    }

    /** What a call has shown, over HTTP or gRPC. A token comes before the connection's certificate. */
    public Credential credential(@Nullable String authorization, @Nullable Peer peer) {
        if (authorization != null) {
            // A header of another scheme proves nothing, and must not pass for no header where none is needed.
            return authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())
                    ? new Credential.Token(TokenHash.of(
                            authorization.substring(BEARER.length()).strip()))
                    : MISSING;
        }
        Identity identity = peer == null ? null : peer.identity();
        if (identity != null) {
            return new Credential.Certified(identity);
        }
        return tls == null ? TRUSTED : MISSING;
    }
}
