package io.headgate.model.access;

/** What an identity may do. */
public enum Role {
    /** Every operator command. */
    ADMIN,
    /** Every operator command that only reads. */
    VIEWER,
    /** What a viewer may, and change the policies whose {@code owner} is its subject. */
    OWNER,
    /** Hold leases in the region that is its subject, and nothing else. */
    AGENT,
    /** Ask an agent for decisions, and nothing else. */
    CALLER
}
