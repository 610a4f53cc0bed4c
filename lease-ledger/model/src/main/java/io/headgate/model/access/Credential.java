package io.headgate.model.access;

/** What a listener has established of one call. Only the ledger knows what a token stands for. */
public sealed interface Credential {
    /** It showed nothing, to a listener that asks for nothing: on loopback, or on a network declared trusted. */
    record Trusted() implements Credential {}

    /** It showed nothing, to a listener that asks for credentials. */
    record Missing() implements Credential {}

    record Token(TokenHash hash) implements Credential {}

    /** It showed a certificate of the cluster's authority. */
    record Certified(Identity identity) implements Credential {}
}
