package io.headgate.model.log;

/**
 * Burst in a quota's pool that cannot be leased until its tokens come back.
 *
 * @param backAtNanos calendar time for a fixed window, and otherwise ledger time
 */
public record Spent(long micros, long backAtNanos) {}
