package io.headgate.model.log;

/**
 * A version of a policy that waits for its time.
 *
 * @param sequence the audit record of the apply that scheduled it
 */
public record Pending(Draft draft, long sequence, Author author) {}
