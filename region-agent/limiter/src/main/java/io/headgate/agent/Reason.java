package io.headgate.agent;

import java.util.Locale;

/** Why a request was admitted or refused. */
public enum Reason {
    /** Admitted, and charged to every policy that applies. */
    OK,
    /** Admitted: no policy applies. */
    NO_POLICY,
    /** Admitted from the region's emergency reserve, while this agent is cut off. */
    EMERGENCY,
    /** Admitted under a policy's local limit, while this agent is cut off. */
    DEGRADED,
    /** Admitted under an exemption, and charged to no policy. */
    EXEMPT,
    /** A block applies. */
    BLOCKED,
    /** The agent has not heard of policy changes for longer than it may go on without. */
    STALE_POLICY,
    /** The key does not have the tokens. */
    RATE_EXCEEDED,
    /** The cost is more than a policy's whole burst, so it can never be admitted. */
    COST_EXCEEDS_BURST,
    /** The key may have the tokens, but this agent does not: its lease has lapsed, or more has yet to arrive. */
    NO_LEASE,
    /** The agent has never had the policies. */
    NOT_READY;

    private final String wireName = name().toLowerCase(Locale.ROOT);

    public boolean admits() {
        return this == OK || this == NO_POLICY || this == EMERGENCY || this == DEGRADED || this == EXEMPT;
    }

    /** The name in the HTTP API and in metrics. */
    public String wireName() {
        return wireName;
    }
}
