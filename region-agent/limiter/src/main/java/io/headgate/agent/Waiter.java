package io.headgate.agent;

import java.util.concurrent.CompletableFuture;

/** A request that waits for a lease. It holds no tokens. */
record Waiter(Request request, long deadlineNanos, CompletableFuture<Decision> future) {}
