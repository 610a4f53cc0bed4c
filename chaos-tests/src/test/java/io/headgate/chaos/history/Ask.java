package io.headgate.chaos.history;

/** A request meant for one key of one policy. {@code field} is the request field that carries the key. */
public record Ask(String policyId, String field, String key, long cost) {}
