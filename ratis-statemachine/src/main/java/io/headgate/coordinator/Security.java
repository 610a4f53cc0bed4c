package io.headgate.coordinator;

import io.headgate.tls.Tls;
import org.jspecify.annotations.Nullable;

/**
 * How a coordinator's three listeners are protected. With a certificate each speaks TLS and asks for credentials, but
 * for one whose network is trusted, which does neither.
 */
public record Security(@Nullable Tls tls, boolean trustsListen, boolean trustsHttp, boolean trustsPeers) {
    /** Good only for loopback. */
    public static final Security NONE = new Security(null, false, false, false);

    public static Security of(Tls tls) {
        return new Security(tls, false, false, false);
    }
}
