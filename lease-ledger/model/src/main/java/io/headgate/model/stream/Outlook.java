package io.headgate.model.stream;

import io.headgate.model.AccountId;
import io.headgate.model.Share;

/**
 * The leader's estimate of a key's capacity outside one holder. It decides only whether a request waits, and what a
 * refusal says; it never admits one.
 *
 * @param spare what the leader could gather for this holder
 * @param elsewhere all that the pool and the reachable holders have, but for what their waiting requests will spend
 * @param comeback when the tokens that were spent elsewhere come back, under a quota
 * @param knowsOfWaiters whether the leader had heard of requests waiting at this holder
 */
public record Outlook(
        AccountId account,
        Share spare,
        Share elsewhere,
        Comeback comeback,
        boolean knowsOfWaiters,
        long validForNanos) {}
