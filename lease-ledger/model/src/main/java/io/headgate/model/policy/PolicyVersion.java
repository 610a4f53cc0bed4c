package io.headgate.model.policy;

/**
 * A policy with a version number. In a request to apply it, the number is the version that the author last saw, or
 * zero to overwrite any.
 */
public record PolicyVersion(Policy policy, long version) {}
