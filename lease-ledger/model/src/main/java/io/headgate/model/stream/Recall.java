package io.headgate.model.stream;

import io.headgate.model.AccountId;
import io.headgate.model.Share;

/** Asks a holder to cut its lease to no more than {@code keep}. The ledger counts the old size until it has. */
public record Recall(AccountId account, Share keep) {}
