package io.headgate.model;

/** Why a server cannot start as configured, in one sentence for the operator. It needs no stack trace. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public StartupException(String message) {
        super(message);
    }

    public StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
