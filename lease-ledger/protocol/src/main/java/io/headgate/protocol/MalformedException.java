package io.headgate.protocol;

import io.headgate.model.policy.InvalidPolicyException;

/** Bytes that are not a valid message of the expected kind. */
public final class MalformedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    MalformedException(String kind, Exception cause) {
        super("malformed " + kind + ": " + field(cause) + cause.getMessage(), cause);
    }

    private static String field(Exception cause) {
        return cause instanceof InvalidPolicyException invalid ? invalid.field() + ": " : "";
    }
}
