package io.headgate.model.stream;

import io.headgate.model.AccountId;
import io.headgate.model.Share;

/** Asks a holder to cut its lease to no more than {@code keep}. The ledger counts the old size until it has.
 * Under a quota, burst that is spent may have to stay until it fills, and is not spent again meanwhile. */
public record Recall(AccountId account, Share keep) {}
