package io.headgate.serving;

import java.util.concurrent.CompletionStage;

/** A response, or the promise of one. */
public sealed interface Answer permits Response, Answer.Later {
    /**
     * A response that any thread completes. It must complete in bounded time, since later responses on the connection
     * wait behind it. A failure becomes a 500.
     */
    record Later(CompletionStage<Response> response) implements Answer {}
}
