package io.headgate.cli;

import java.util.function.Supplier;

/** Input that a command cannot use, in one sentence for the operator. */
final class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1;

    BadInputException(String message) {
        super(message);
    }

    /** Builds a value from options, and blames them if its constructor refuses. */
    static <T> T ifRefused(String prefix, Supplier<T> constructor) {
        try {
            return constructor.get();
        } catch (IllegalArgumentException e) {
            throw new BadInputException(prefix + e.getMessage());
        }
    }
}
