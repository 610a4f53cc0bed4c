package io.headgate.agent;

/** What one admission took from one limit. */
record Receipt(Allowance allowance, long key, long costMicros, long chargedAtNanos) {}
