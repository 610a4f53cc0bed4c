package io.headgate.model.stream;

import io.headgate.model.AccountId;

/** A holder's word that it has cut a lease, made once it had applied {@code policyVersion}. */
public record LeaseReturn(AccountId account, long leaseId, long policyVersion, ReturnTotals totals) {}
