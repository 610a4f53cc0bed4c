package io.headgate.policyfile;

/** Why a policy file is refused: its name, the line, the field and the cause. Never a credential, user or address. */
public final class PolicyFileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    PolicyFileException(String message) {
        super(message);
    }
}
