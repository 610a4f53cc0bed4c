package io.headgate.agent;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits for a lease. It holds no tokens.
 *
 * @param shadow set if the request has had its answer, and only a shadow policy's count waits
 */
record Waiter(
        Request request,
        long deadlineNanos,
        CompletableFuture<Decision> future,
        @Nullable Shadow shadow) {
    /** The shadow policy and key, and whether the enforced policies admitted the request. */
    record Shadow(Rule rule, long key, long costMicros, boolean admitted) {}
}
