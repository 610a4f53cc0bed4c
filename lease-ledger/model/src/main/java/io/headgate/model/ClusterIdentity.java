package io.headgate.model;

/** Drawn at random by a cluster's first leader. Epochs compare only within one incarnation, which is never zero. */
public record ClusterIdentity(long incarnation, KeyDigest digest) {}
