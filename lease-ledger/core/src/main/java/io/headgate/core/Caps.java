package io.headgate.core;

/**
 * The sizes at which the ledger refuses to grow. Replicas must agree on them, so a change is a change of log format.
 *
 * @param backlogEvents how far a holder's stream may lag, beyond one event for each policy and account
 */
record Caps(int policies, int holders, int accountsPerPolicy, int accounts, int backlogEvents) {
    /** Regions that have a holder, a reserve or a regional template. The last two outlive their holders. */
    static final int MAX_REGIONS = 1_024;

    static final Caps DEFAULT = new Caps(200_000, 4_096, 1_000_000, 2_000_000, 500_000);
}
