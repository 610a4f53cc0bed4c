package io.headgate.model.access;

/**
 * Someone who has proved who they are.
 *
 * @param name what the audit log calls them
 * @param subject the owner's name or the agent's region, and empty for other roles
 */
public record Identity(String name, Role role, String subject) {
    /** Whoever reaches a listener that asks for no credentials. */
    public static final Identity ANONYMOUS = new Identity("anonymous", Role.ADMIN, "");
}
