package io.headgate.model.policy;

/** A policy field that cannot be accepted. The message gives the cause, and never a credential, user or address. */
public final class InvalidPolicyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String field;

    public InvalidPolicyException(String field, String cause) {
        super(cause);
        this.field = field;
    }

    /** The field as a policy file spells it, such as {@code burst_capacity} or {@code match.ip}. */
    public String field() {
        return field;
    }
}
