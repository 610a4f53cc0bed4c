package io.headgate.serving;

import io.headgate.model.access.Credential;
import io.headgate.model.access.TokenHash;

/** How HTTP and gRPC alike read what a client shows. */
public final class Credentials {
    private static final String BEARER = "Bearer ";

    private Credentials() {}

    /** A header of another scheme proves nothing, and must not pass for no header on a listener that asks for none. */
    public static Credential ofHeader(String authorization) {
        return authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? new Credential.Token(
                        TokenHash.of(authorization.substring(BEARER.length()).strip()))
                : new Credential.Missing();
    }
}
