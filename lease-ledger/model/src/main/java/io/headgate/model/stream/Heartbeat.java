package io.headgate.model.stream;

/**
 * Asks to renew all of a holder's leases.
 *
 * @param sentAtNanos the agent's monotonic clock; it names the heartbeat, and validity counts from it
 * @param echoLedgerNanos the newest ledger stamp that the holder has heard
 */
public record Heartbeat(long sentAtNanos, long echoLedgerNanos) {}
