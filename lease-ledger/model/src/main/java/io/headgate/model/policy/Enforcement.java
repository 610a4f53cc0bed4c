package io.headgate.model.policy;

/** Who shares one key's allowance. */
public enum Enforcement {
    /** Every agent in every region. */
    GLOBAL,
    /** The agents of one region. */
    REGIONAL,
    /** Nobody: each process has the whole of it, and needs no lease. */
    AGENT
}
