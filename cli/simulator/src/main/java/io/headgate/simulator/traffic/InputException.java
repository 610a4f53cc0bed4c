package io.headgate.simulator.traffic;

/** Input that cannot be simulated, in one sentence for the user. */
public final class InputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InputException(String message) {
        super(message);
    }
}
